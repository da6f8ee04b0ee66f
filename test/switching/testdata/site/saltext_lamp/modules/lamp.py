# ruff: noqa: F821 (Salt injects the names that are only declared here)
from typing import Any, Dict

import salt.crypt
import salt.loader
import salt.pillar

__salt__: Dict[str, Any]
__opts__: Dict[str, Any]
__grains__: Dict[str, Any]
__pillar__: Dict[str, Any]


def surroundings() -> Dict[str, Any]:
    """Reaches for the master in each of the ways that Salt's modules do."""
    return {
        "id": __opts__["id"],
        "grain": __grains__["room"],
        "collected": salt.loader.grains(__opts__)["room"],
        "pillar": __pillar__["colour"],
        "compiled": salt.pillar.get_pillar(__opts__, __grains__, __opts__["id"]).compile_pillar()["colour"],
        "file": __salt__["cp.get_file_str"]("salt://lamp.txt"),
        "missing": __salt__["cp.cache_file"]("salt://nosuch"),
        "listed": __salt__["cp.list_master"](prefix="lamp"),
        "published": __salt__["publish.publish"]("nobody", "test.ping"),
        "event": __salt__["event.send"]("lamp/lit"),
    }


def sign_in() -> None:
    salt.crypt.AsyncAuth(__opts__)


def has(function: str) -> bool:
    return function in __salt__
