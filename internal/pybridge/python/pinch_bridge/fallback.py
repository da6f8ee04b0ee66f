"""Runs what Pinch lacks with the loader of an installed Salt."""

import importlib
import io
from typing import Any, Dict, List, Optional

from . import cutoff, link, loader, names
from .link import Message

# Salt's versions of these need a minion process or a session with the master, so its code gets Pinch's.
TAKEN_OVER = (
    "beacons.", "event.", "mine.", "pillar.", "pinch.", "saltutil.", "schedule.", "state.",
    "grains.append", "grains.del", "grains.remove", "grains.set",
)

cutoff.install()
salt: Any = importlib.import_module("salt")
for _name in ("config", "exceptions", "loader", "utils.templates"):
    importlib.import_module("salt." + _name)


class Permitted(Dict[str, Any]):
    """A loader's functions. Salt disables a module only by its file's name, and Pinch also by the one that is called."""

    def __init__(self, disabled: List[str]) -> None:
        self.disabled = disabled

    def __setitem__(self, name: str, function: Any) -> None:
        if name.partition(".")[0] not in self.disabled:
            super().__setitem__(name, function)


class Loaders:
    """Salt's modules, as loaded for one set of opts, grains and pillar."""

    def __init__(self, opts: Dict[str, Any]) -> None:
        opts = dict(salt.config.DEFAULT_MINION_OPTS, **opts)
        if cutoff.ask("has_master"):
            opts.setdefault("master_uri", "pinch://master")  # some functions only check that there is one
        loader.context.clear()
        self.utils = salt.loader.utils(opts, context=loader.context)
        self.modules = salt.loader.minion_mods(opts, context=loader.context, utils=self.utils)
        self.modules._dict = Permitted(opts["disable_modules"] or [])
        for name in cutoff.ask("own", modules=sorted({start.partition(".")[0] for start in TAKEN_OVER})):
            if name.startswith(TAKEN_OVER):
                self.modules[name] = names.built_in("modules", name)
        self.states = salt.loader.states(opts, self.modules, self.utils, salt.loader.serializers(opts), context=loader.context)
        self.render = salt.loader.render(opts, self.modules, states=self.states, context=loader.context)
        self.renderers = self.render._dict

    def set_test(self, test: Any) -> None:
        for each in (self.utils, self.modules, self.states, self.renderers):
            each.opts["test"] = bool(test)


_current: Dict[str, Any] = {"key": None, "loaders": None, "test": False}


def loaders_for(request: Message, opts: Dict[str, Any]) -> Loaders:
    """Loads Salt's modules again when their data has changed, since each keeps a copy of it."""
    opts.update({name: link.ask("data", name=name) for name in ("grains", "pillar")})
    key = repr((request["generation"], opts))
    if key != _current["key"]:
        _current.update(loaders=Loaders(opts), key=key)
    loaders: Loaders = _current["loaders"]
    return loaders


def find(loaders: Loaders, request: Message) -> Dict[str, Any]:
    table, name = getattr(loaders, request["kind"]), request["name"]
    module, _, wanted = name.partition(".")
    # A search that fails makes Salt import all its modules, and most have no mod_init or mod_watch.
    is_hook = wanted.startswith("mod_") and request["kind"] == "states" and hasattr(table, module)
    if name not in (table._dict if is_hook else table):
        reason = None if module in table.loaded_modules else table.missing_modules.get(module)
        return {"declined": str(reason)} if reason else {}
    function = table[name]
    outputters = getattr(function, "__globals__", {}).get("__outputter__", {})
    return dict(loader.signature_of(function), doc=function.__doc__, outputter=outputters.get(function.__name__))


def list_module(loaders: Loaders, request: Message) -> List[str]:
    table, module = getattr(loaders, request["kind"]), request["name"]
    if not hasattr(table, module):
        return []
    return sorted(name for name in table._dict if name.startswith(module + "."))


def call(loaders: Loaders, request: Message) -> Any:
    function = getattr(loaders, request["kind"])[request["name"]]
    if request["kind"] == "renderers":
        return call_renderer(loaders, function, request)
    low = link.ask("data", name="low")
    outer = loaders.states.inject_globals, loader.context.get("runas")
    loader.context["runas"] = low.get("runas")
    loaders.states.inject_globals = {
        "__low__": low,
        "__running__": names.Data("running"),
        "__lowstate__": names.Lowstate(),
        "__env__": request["saltenv"],
        "__instance_id__": str(id(loaders)),
        "__user__": loaders.states.opts.get("user"),
    }
    try:
        return function(*request["args"], **request["kwargs"])
    finally:
        loaders.states.inject_globals, loader.context["runas"] = outer


def call_renderer(loaders: Loaders, render: Any, request: Message) -> Any:
    (data, saltenv, sls), context = request["args"], request["kwargs"]
    keywords = {name: context.pop(name) for name in ("tmplpath", "argline") if name in context}
    for name in ("opts", "pillar"):  # each renderer supplies these in its own form
        context.pop(name, None)
    if context:
        keywords["context"] = context
    source = io.StringIO(data) if isinstance(data, str) else data
    rendered = render(source, saltenv, sls, renderers=loaders.render, **keywords)
    if isinstance(rendered, io.IOBase):
        rendered.seek(0)
        return rendered.read()
    return rendered


def template(loaders: Loaders, request: Message) -> Optional[str]:
    engine = salt.utils.templates.TEMPLATE_REGISTRY.get(request["name"])
    if engine is None:
        raise salt.exceptions.CommandExecutionError(f"Specified template format {request['name']} is not supported")
    opts = loaders.modules.opts
    result = engine(
        request["input"], from_str=True, to_str=True, context=request["kwargs"], tmplpath=request["file"],
        salt=loaders.modules, opts=opts, grains=opts["grains"], pillar=opts["pillar"], saltenv=request["saltenv"],
    )
    if not result["result"]:
        raise salt.exceptions.CommandExecutionError(result["data"])
    return str(result["data"])


def perform(request: Message) -> Any:
    opts = link.ask("data", name="opts")
    outer, _current["test"] = _current["test"], opts.pop("test", False)
    loaders = loaders_for(request, opts)
    loaders.set_test(_current["test"])
    try:
        return {"find": find, "list": list_module, "call": call, "template": template}[request["op"]](loaders, request)
    finally:
        _current["test"] = outer
        loaders.set_test(outer)
