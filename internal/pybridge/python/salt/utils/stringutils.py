"""Converting between text, bytes and numbers."""

from typing import Any, Optional


def to_str(s: Any, encoding: Optional[str] = None, errors: str = "strict") -> str:
    if isinstance(s, (bytes, bytearray)):
        return s.decode(encoding or "utf-8", errors)
    if not isinstance(s, str):
        raise TypeError(f"expected str, bytes, or bytearray not {type(s)}")
    return s


def to_bytes(s: Any, encoding: Optional[str] = None, errors: str = "strict") -> bytes:
    return bytes(s) if isinstance(s, (bytes, bytearray)) else to_str(s).encode(encoding or "utf-8", errors)


def to_num(text: Any) -> Any:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text


to_unicode = to_str
