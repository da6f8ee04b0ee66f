"""Writes answers.txt, for the tests beside it. Run it with the Python of a Salt installation."""

import datetime
import importlib
import pathlib
from collections.abc import Callable
from functools import partial

croniter = importlib.import_module("croniter")
parser = importlib.import_module("dateutil.parser")

NOW = datetime.datetime.fromisoformat("2031-01-31T10:17:30")

CRON = """
* * * * *|*/15 * * * *|5/20 3 * * *|0 0 * * 7|0 0 * * 5-7|0 9 * * MON-FRI|0 9 * * fri-mon|0 22-2 * * *|0 0 1,15 * wed
0 0 L * *|0 0 29 2 *|0 0 31 2 *|0 0 * * 5#2|0 0 * * L5|* * * * * */20|30 4 1 jan,jul *|0 0 */10 * *|0 0 */10 * 1|0 0 ? * sun
10-40/10 1 * * *|0 0 1 nov-feb *|0 0 * * */2|@hourly|@daily|@weekly|@monthly|@yearly|60 * * * *|* * * *|*/0 * * * *|a b c d e
0 0 0 * *|0 24 * * *|0 0 * 13 *|0 0 * * 8|0 0 * * 5#6|1,,2 * * * *
"""
WHEN = """
5:00pm|5pm|5 PM|12am|12:30 a.m.|12pm|17:00|9:05:07|00:00|Monday 5:00pm|Friday 9am|tue 3pm|Sunday|5pm Thursday|Saturday at 4am
2031-02-03|2031-02-03 04:05|2031-02-03T04:05:06|2031-02-03T04:05:06.250|2031/2/3 4pm|2/3/2031 4:00pm|13/2/2031|20310203
3 Feb 2031 4am|February 3, 2031 16:00|Feb 3rd 4pm|February|Sept 9|Mon, 3 Feb 2031 04:05:06|15th 3am|1st of March
25:00|13pm|10:61|2031-02-30|2031-13-01 4pm|tomorrow|noon|lunch time
"""
ONCE = """
2031-02-03T04:05:06=%Y-%m-%dT%H:%M:%S|2031-2-3T4:5:6=%Y-%m-%dT%H:%M:%S|2031-02-03 04:05:06=%Y-%m-%dT%H:%M:%S
20310203 0405=%Y%m%d %H%M|3 feb 31 4:05 pm=%d %b %y %I:%M %p|Monday March 3 2031=%A %B %d %Y|2031-02-30=%Y-%m-%d|10:00=%H:%M
"""


def cron(text: str) -> list[datetime.datetime]:
    times = croniter.croniter(text, NOW)
    return [times.get_next(datetime.datetime) for _ in range(5)]


def when(text: str) -> list[datetime.datetime]:
    return [parser.parse(text, default=NOW.replace(hour=0, minute=0, second=0))]


def once(text: str) -> list[datetime.datetime]:
    written, form = text.split("=")
    return [datetime.datetime.strptime(written, form)]


def answer(read: Callable[[], list[datetime.datetime]]) -> str:
    try:
        return " ".join(time.isoformat(timespec="seconds") for time in read())
    except ValueError:
        return "error"


pathlib.Path(__file__).with_suffix(".txt").write_text(
    "".join(
        f"{read.__name__}|{text}|{answer(partial(read, text))}\n"
        for read, texts in ((cron, CRON), (when, WHEN), (once, ONCE))
        for text in texts.strip().replace("\n", "|").split("|")
    )
)
