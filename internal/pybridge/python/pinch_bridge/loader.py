"""Imports a tree's files by Salt's conventions."""

import functools
import importlib
import importlib.util
import inspect
import os
import sys
from typing import Any, Dict, Iterator, List, Mapping, Tuple

from . import link
from .names import Data, Function, Functions, Lowstate, Opts, Serializers

PACKAGE = "salt.loaded.ext"


class Unavailable(Exception):
    """A module's __virtual__ has declined."""


class Extension:
    """An imported file whose __virtual__ has agreed."""

    def __init__(self, kind: str, path: str) -> None:
        is_package = os.path.basename(path) == "__init__.py"
        stem = os.path.basename(os.path.dirname(path) if is_package else path[: -len(".py")])
        spec: Any = importlib.util.spec_from_file_location(f"{PACKAGE}.{kind}.{stem}", path)
        self.module: Any = importlib.util.module_from_spec(spec)
        sys.modules[spec.name] = self.module
        vars(self.module).update(injected())
        # Not exec_module, which would trust bytecode that the Python minion has left behind.
        with open(path, "rb") as source:
            exec(compile(source.read(), path, "exec"), vars(self.module))
        defaults = vars(self.module).get("__opts__")
        if kind != "grains":  # these often make a __salt__ of their own
            vars(self.module).update(injected())
        if isinstance(defaults, dict):
            vars(self.module)["__opts__"] = Opts(defaults)
        if "__init__" in vars(self.module):
            vars(self.module)["__init__"](Data("opts"))
        self.names = [self._virtual_name(stem), *getattr(self.module, "__virtual_aliases__", ())]

    def _virtual_name(self, stem: str) -> str:
        if not hasattr(self.module, "__virtual__"):
            return stem
        verdict, reason = self.module.__virtual__(), None
        if isinstance(verdict, tuple):
            verdict, reason = (*verdict, None)[:2]
        if not verdict:
            raise Unavailable(reason or "it gave no reason")
        return verdict if isinstance(verdict, str) else getattr(self.module, "__virtualname__", stem)

    def functions(self) -> Iterator[Tuple[str, str, Function]]:
        """Yields the public name, the attribute and the function, for those that the file defines itself."""
        aliases = getattr(self.module, "__func_alias__", {})
        for attribute in getattr(self.module, "__load__", dir(self.module)):
            function = getattr(self.module, attribute)
            own = inspect.isfunction(function) and (function.__module__ or "").startswith(PACKAGE)
            if not attribute.startswith("_") and (own or isinstance(function, functools.partial)) and self.offered(attribute):
                yield aliases.get(attribute, attribute), attribute, self.offered(attribute)

    def offered(self, attribute: str) -> Any:
        """Returns a function, or what the decorator depends has put in its place, which may be None."""
        function = getattr(self.module, attribute)
        return getattr(function, "_stand_in", function)


class Utils(Mapping[str, Function]):
    """__utils__: the tree's _utils, and then salt.utils."""

    def __getitem__(self, name: str) -> Function:
        module, _, wanted = name.partition(".")
        for path in link.ask("utils", module=module):
            try:
                extension = load("utils", path)
            except Unavailable:
                continue
            for public, _, function in extension.functions():
                if public == wanted and module in extension.names:
                    return function
        try:
            found: Function = getattr(importlib.import_module("salt.utils." + module), wanted)
        except (ImportError, AttributeError):
            raise KeyError(name) from None
        return found

    def __iter__(self) -> Iterator[str]:
        for path in link.ask("utils", module=""):
            try:
                extension = load("utils", path)
            except Unavailable:
                continue
            yield from (f"{extension.names[0]}.{public}" for public, _, _ in extension.functions())

    def __len__(self) -> int:
        return len(list(iter(self)))


context: Dict[Any, Any] = {}
_loaded: Dict[Tuple[str, str], Extension] = {}


def injected() -> Dict[str, Any]:
    names: Dict[str, Any] = {f"__{name}__": Data(name) for name in ("grains", "pillar", "low", "running")}
    names.update(
        __opts__=Opts({}),
        __serializers__=Serializers(),
        __proxy__={},
        __salt__=Functions("modules", function_of),
        __states__=Functions("states", function_of),
        __utils__=Utils(),
        __lowstate__=Lowstate(),
        __context__=context,
        __env__=link.current().request["saltenv"],
    )
    return names


def load(kind: str, path: str) -> Extension:
    if (kind, path) not in _loaded:
        _loaded[kind, path] = Extension(kind, path)
    return _loaded[kind, path]


def function_of(kind: str, path: str, attribute: str) -> Function:
    function: Function = load(kind, path).offered(attribute)
    return function


def set_saltenv(saltenv: str) -> None:
    for extension in list(_loaded.values()):
        extension.module.__env__ = saltenv


def reset(utils_dirs: List[str]) -> None:
    """Forgets the tree's code, so that what has been synced or installed since is seen."""
    _loaded.clear()
    inside = tuple(os.path.join(folder, "") for folder in utils_dirs)
    for name, module in list(sys.modules.items()):
        if name.startswith(PACKAGE) or str(getattr(module, "__dict__", {}).get("__file__")).startswith(inside):
            del sys.modules[name]
    for folder in utils_dirs:
        sys.path_importer_cache.pop(folder, None)
        if folder not in sys.path:
            sys.path.append(folder)
    importlib.invalidate_caches()


def describe(kind: str, path: str) -> Dict[str, Any]:
    try:
        extension = load(kind, path)
    except Unavailable as reason:
        return {"declined": str(reason)}
    outputters = getattr(extension.module, "__outputter__", {})
    functions = [
        dict(signature_of(function), name=name, attribute=attribute, doc=function.__doc__, outputter=outputters.get(attribute))
        for name, attribute, function in extension.functions()
    ]
    return {"names": extension.names, "functions": functions}


def signature_of(function: Function) -> Dict[str, Any]:
    described: Dict[str, Any] = {"params": [], "positional": 0}
    for param in inspect.signature(function).parameters.values():
        if param.kind == param.VAR_POSITIONAL:
            described["varargs"] = param.name
        elif param.kind == param.VAR_KEYWORD:
            described["varkw"] = param.name
        else:
            default = {} if param.default is param.empty else {"default": param.default}
            described["params"].append(dict(default, name=param.name))
            described["positional"] += param.kind != param.KEYWORD_ONLY
    return described
