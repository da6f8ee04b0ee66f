"""JSON, with a tag for each value that JSON cannot hold. The other half is codec.go."""

import base64
import datetime
import json
import os
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any, Callable, Dict

TAG = "\0"
TIME_FORMAT = "%Y-%m-%dT%H:%M:%S.%f"


def refuse(value: Any) -> Any:
    raise TypeError(f"a {type(value).__name__} cannot be passed to a built-in function")


def tagged(value: Any, other: Callable[[Any], Any]) -> Any:
    """Prepares a value for JSON. What is not data is replaced by other(value)."""
    if value is None or isinstance(value, (bool, int, float)):
        return value
    if isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError:
            return {TAG: ["text", base64.b64encode(value.encode("utf-8", "surrogateescape")).decode()]}
        return value
    if isinstance(value, (bytes, bytearray)):
        return {TAG: ["bytes", base64.b64encode(value).decode()]}
    if isinstance(value, os.PathLike):
        return tagged(os.fspath(value), other)
    if isinstance(value, datetime.datetime):
        return {TAG: ["time", value.replace(tzinfo=None).isoformat(timespec="microseconds")]}
    if isinstance(value, Mapping):
        pairs = [(tagged(key, other), tagged(item, other)) for key, item in value.items()]
        if all(isinstance(key, str) and key != TAG for key, _ in pairs):
            return dict(pairs)
        return {TAG: ["dict", [part for pair in pairs for part in pair]]}
    if isinstance(value, (Sequence, Set, ValuesView, Iterator)):
        items = [tagged(item, other) for item in value]
        if isinstance(value, (tuple, set, frozenset)):
            return {TAG: ["tuple" if isinstance(value, tuple) else "set", items]}
        return items
    return other(value)


def untagged(fields: Dict[str, Any]) -> Any:
    if TAG not in fields:
        return fields
    tag, content = fields[TAG]
    if tag == "text":
        return base64.b64decode(content).decode("utf-8", "surrogateescape")
    if tag == "bytes":
        return base64.b64decode(content)
    if tag == "time":
        return datetime.datetime.strptime(content, TIME_FORMAT)
    if tag == "dict":
        return dict(zip(content[::2], content[1::2]))
    return tuple(content) if tag == "tuple" else set(content)


def encode(message: Dict[str, Any], other: Callable[[Any], Any]) -> bytes:
    return json.dumps(tagged(message, other)).encode() + b"\n"


def decode(line: bytes) -> Any:
    return json.loads(line.decode(), object_hook=untagged)
