"""Giving a function another name or home."""

from types import FunctionType
from typing import Any, Dict, Optional


def namespaced_function(function: Any, global_dict: Dict[str, Any]) -> Any:
    for name, item in function.__globals__.items():
        global_dict.setdefault(name, item)
    twin = FunctionType(function.__code__, global_dict, function.__name__, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    vars(twin).update(vars(function))
    return twin


def alias_function(fun: Any, name: str, doc: Optional[str] = None) -> Any:
    twin = namespaced_function(fun, fun.__globals__)
    twin.__name__, twin.__doc__ = name, doc or fun.__doc__
    return twin
