"""YAML, read and written by Pinch itself, so that the host needs no PyYAML."""

from typing import IO, Any, Optional

from pinch_bridge import link
from salt.exceptions import CommandExecutionError


class YAMLError(Exception):
    pass


def safe_load(stream: Any) -> Any:
    try:
        return link.ask("load_yaml", text=stream.read() if hasattr(stream, "read") else stream)
    except CommandExecutionError as error:
        raise YAMLError(str(error)) from None


def safe_dump(
    data: Any,
    stream: Optional[IO[str]] = None,
    *,
    default_flow_style: Optional[bool] = None,
    indent: int = 2,
    width: int = 80,
    sort_keys: bool = True,
    allow_unicode: bool = True,
    explicit_start: bool = False,
) -> Optional[str]:
    text: str = link.ask(
        "dump_yaml", data=data, flow=default_flow_style, indent=indent, width=width,
        sort=sort_keys, unicode=allow_unicode, start=explicit_start,
    )
    if stream is None:
        return text
    stream.write(text)
    return None


load = safe_load
dump = safe_dump
