"""Answer a list of cases on stdin with what Python's re makes of each."""

import json
import re
import sys
import warnings
from typing import Any

BYTES = 1 << 30


def raw(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")


def spans(match: "re.Match[Any] | None") -> str:
    if match is None:
        return "-"
    bounds = (at for group in range(match.re.groups + 1) for at in match.span(group))
    return ",".join(str(at if at < 0 else len(raw(match.string[:at]))) for at in bounds)


def answer(case: dict[str, Any]) -> str:
    given: list[Any] = [bytes.fromhex(case[key]) for key in ("pattern", "template", "text")]
    if not case["flags"] & BYTES:
        given = [item.decode("utf-8", "surrogateescape") for item in given]
    pattern, template, text = given
    try:
        compiled = re.compile(pattern, case["flags"] & ~BYTES)
        replaced = compiled.sub(template, text)
    except re.error as error:
        return f"error: {error.msg} at position {error.pos}"
    found = [compiled.match(text), compiled.fullmatch(text), *compiled.finditer(text)]
    parts = [replaced, re.escape(text)]
    return " ".join([*map(spans, found), *(raw(part or "").hex() for part in parts)])


warnings.simplefilter("ignore")
json.dump([answer(case) for case in json.load(sys.stdin)], sys.stdout)
