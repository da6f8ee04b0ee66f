"""Prints, as JSON, the signatures of the functions in some of Salt's source files.

Usage: salt_signatures.py KIND.FILE...    for example modules.aptpkg states.file

A file that this release lacks is left out. Each parameter is written as "name", "name=default", "*" or "**",
and a default that is not a plain value as "...".
"""

import ast
import importlib
import importlib.util
import inspect
import json
import pathlib
import sys
from types import ModuleType


def describe(parameter: inspect.Parameter) -> str:
    default = parameter.default
    if parameter.kind is parameter.VAR_POSITIONAL:
        return "*"
    if parameter.kind is parameter.VAR_KEYWORD:
        return "**"
    if default is parameter.empty:
        return parameter.name
    if isinstance(default, (list, tuple)) and not default:
        return f"{parameter.name}=[]"
    if default is None or type(default) in (bool, int, float, str):
        return f"{parameter.name}={default!r}"
    return f"{parameter.name}=..."


def own_names(module: ModuleType) -> set[str]:
    """The names that a module defines or assigns, as opposed to those that it only imports."""
    names = set()
    for node in ast.walk(ast.parse(pathlib.Path(str(module.__file__)).read_text(encoding="utf-8"))):
        if isinstance(node, ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def signatures(module: ModuleType) -> dict[str, list[str]]:
    aliases = getattr(module, "__func_alias__", {})
    found = {}
    for name in sorted(own_names(module)):
        function = getattr(module, name, None)
        if inspect.isfunction(function) and not name.startswith("_"):
            found[aliases.get(name, name)] = [describe(p) for p in inspect.signature(function).parameters.values()]
    return found


def main() -> None:
    files = [name for name in sys.argv[1:] if importlib.util.find_spec("salt." + name)]
    json.dump({name: signatures(importlib.import_module("salt." + name)) for name in files}, sys.stdout)


if __name__ == "__main__":
    main()
