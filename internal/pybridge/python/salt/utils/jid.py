"""Job ids."""

import calendar
import datetime
import os
import re
from typing import Any, Dict, Mapping


def gen_jid(opts: Mapping[str, Any]) -> str:
    jid = datetime.datetime.now(datetime.timezone.utc).strftime("%Y%m%d%H%M%S%f")
    return f"{jid}_{os.getpid()}" if opts.get("unique_jid") else jid


def is_jid(jid: Any) -> bool:
    return isinstance(jid, str) and re.fullmatch(r"\d{20}(_.+)?", jid) is not None


def jid_to_time(jid: Any) -> str:
    text = str(jid)
    if not is_jid(text):
        return ""
    return f"{text[:4]}, {calendar.month_abbr[int(text[4:6])]} {text[6:8]} {text[8:10]}:{text[10:12]}:{text[12:14]}.{text[14:20]}"


def format_job_instance(job: Mapping[str, Any]) -> Dict[str, Any]:
    arguments = list(job.get("arg") or ())
    described = {
        "Function": job.get("fun", "unknown-function"),
        "Arguments": arguments,
        "Target": job.get("tgt", "unknown-target"),
        "Target-type": job.get("tgt_type", "list"),
        "User": job.get("user", "root"),
    }
    keywords = [argument for argument in arguments if isinstance(argument, dict) and argument.get("__kwarg__") is True]
    for place in (job, job.get("kwargs", {}), *keywords):
        if "metadata" in place:
            return dict(described, Metadata=place["metadata"])
    return described


def format_jid_instance(jid: str, job: Mapping[str, Any]) -> Dict[str, Any]:
    return dict(format_job_instance(job), StartTime=jid_to_time(jid))


def format_jid_instance_ext(jid: str, job: Mapping[str, Any]) -> Dict[str, Any]:
    return dict(format_job_instance(job), JID=jid, StartTime=jid_to_time(jid))
