"""Handling a function's arguments."""

import shlex
from typing import Any, Dict

from salt.exceptions import SaltInvocationError


def clean_kwargs(**kwargs: Any) -> Dict[str, Any]:
    return {name: item for name, item in kwargs.items() if not name.startswith("__")}


def invalid_kwargs(invalid_kwargs: Any, raise_exc: bool = True) -> str:
    names = [f"{name}={item}" for name, item in invalid_kwargs.items()] if isinstance(invalid_kwargs, dict) else invalid_kwargs
    message = "The following keyword arguments are not valid: " + ", ".join(names)
    if raise_exc:
        raise SaltInvocationError(message)
    return message


def shlex_split(s: Any, **kwargs: Any) -> Any:
    return shlex.split(s, **kwargs) if isinstance(s, str) else s


def split_input(val: Any) -> Any:
    return val if isinstance(val, list) else [part.strip() for part in str(val).split(",")]
