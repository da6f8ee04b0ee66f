# ruff: noqa: F821 (Salt injects the names that are only declared here)
from typing import Any, Dict

__opts__: Dict[str, Any]
__low__: Dict[str, Any]
__env__: str


def lit(name: str) -> Dict[str, Any]:
    return {"name": name, "result": True, "changes": {}, "comment": "It is lit"}


def mod_watch(name: str, sfun: str = "", **_: Any) -> Dict[str, Any]:
    comment = f"{sfun} {__low__['__id__']} in {__env__}"
    return {"name": name, "result": None if __opts__["test"] else True, "changes": {"relit": True}, "comment": comment}
