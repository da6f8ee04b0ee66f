"""Cuts an installed Salt off from the master and from the host's grains. Pinch answers in their place."""

import importlib
from typing import Any, Dict, Optional

from . import link

CHUNK_SIZE = 1 << 20


def ask(cmd: str, **fields: Any) -> Any:
    return link.ask("salt", cmd=cmd, fields=fields)


class Auth:
    """Pinch puts the real token into each request."""

    def __init__(self, *_: Any, **__: Any) -> None:
        pass

    def gen_token(self, _: bytes) -> bytes:
        return b""


class Channel:
    """A request channel, and also the file server of a minion without a master."""

    def __init__(self, *_: Any, **__: Any) -> None:
        self.auth = Auth()

    def send(self, load: Dict[str, Any], *_: Any, **__: Any) -> Any:
        fields = {key: item for key, item in load.items() if key not in ("cmd", "id", "tok")}
        answer = link.ask("salt", cmd=load["cmd"], fields=fields)
        if load["cmd"] != "_serve_file":
            return answer
        if not answer:
            return {"data": "", "dest": ""}
        with open(answer, "rb") as source:
            source.seek(load["loc"])
            return {"data": source.read(CHUNK_SIZE), "dest": load["path"]}

    def close(self) -> None:
        pass

    def __enter__(self) -> "Channel":
        return self

    def __exit__(self, *_: Any) -> None:
        pass


class Pillar:
    """What salt.pillar.get_pillar returns."""

    def __init__(self, _opts: Any, _grains: Any, _id: str, saltenv: Optional[str] = None, *_: Any, **more: Any) -> None:
        self.fields = {key: more.get(key) for key in ("ext", "pillar_override", "pillarenv")}
        self.fields["saltenv"] = saltenv

    def compile_pillar(self, *_: Any, **__: Any) -> Any:
        return ask("_pillar", **self.fields)

    def destroy(self) -> None:
        pass


def refuse(*_: Any, **__: Any) -> Any:
    error = importlib.import_module("salt.exceptions").CommandExecutionError
    raise error("Salt cannot connect to a master by itself under python_fallback")


def install() -> None:
    for module, owner, name, replacement in (
        ("salt.channel.client", "ReqChannel", "factory", Channel),
        ("salt.channel.client", "AsyncReqChannel", "factory", refuse),
        ("salt.channel.client", "AsyncPubChannel", "factory", refuse),
        ("salt.crypt", "AsyncAuth", "__new__", refuse),
        ("salt.crypt", "", "SAuth", Auth),
        ("salt.fileserver", "", "FSChan", Channel),
        ("salt.loader", "", "grains", lambda *_, **__: link.ask("data", name="grains")),
        ("salt.minion", "", "resolve_dns", refuse),
        ("salt.pillar", "", "get_pillar", Pillar),
    ):
        imported = importlib.import_module(module)
        setattr(getattr(imported, owner) if owner else imported, name, replacement)
