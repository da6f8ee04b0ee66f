"""YAML, read and written by Pinch itself, so that the host needs no PyYAML."""

import contextlib
from collections import OrderedDict
from typing import IO, Any, Mapping, Optional

from pinch_bridge import link
from salt.exceptions import CommandExecutionError


class YAMLError(Exception):
    pass


def safe_load(stream: Any) -> Any:
    try:
        return link.ask("load_yaml", text=stream.read() if hasattr(stream, "read") else stream)
    except CommandExecutionError as error:
        raise YAMLError(str(error)) from None


def _sorted(data: Any) -> Any:
    """An OrderedDict keeps its order, and so do keys that cannot be compared."""
    if isinstance(data, (list, tuple)):
        return [_sorted(item) for item in data]
    if not isinstance(data, Mapping):
        return data
    keys = list(data)
    if not isinstance(data, OrderedDict):
        with contextlib.suppress(TypeError):
            keys = sorted(keys)
    return {key: _sorted(data[key]) for key in keys}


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
        "dump_yaml", data=_sorted(data) if sort_keys else data, flow=default_flow_style, indent=indent, width=width,
        unicode=allow_unicode, start=explicit_start,
    )
    if stream is None:
        return text
    stream.write(text)
    return None


load = safe_load
dump = safe_dump
