"""Writes names.txt from the source of Salt's releases, without importing any of it.

Usage: list.py CURRENT_VENV OLD_VENV > names.txt
"""

import ast
import pathlib
import sys
from collections import defaultdict
from collections.abc import Iterator

WINDOWS_FILES = ("win_", "winrepo", "chocolatey", "reg.", "rdp.")


def assigned(tree: ast.Module, name: str) -> ast.expr | None:
    for node in tree.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name:
            return node.value
    return None


def texts(node: ast.AST | None) -> list[str]:
    parts: list[ast.AST | None] = [*node.elts] if isinstance(node, (ast.Tuple, ast.List)) else [node]
    return [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]


def module_names(tree: ast.Module, stem: str) -> list[str]:
    names = texts(assigned(tree, "__virtualname__"))
    for function in tree.body:
        if isinstance(function, ast.FunctionDef) and function.name == "__virtual__" and not names:
            returned = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)]
            choices = [node.body if isinstance(node, ast.IfExp) else node for node in returned]
            names = [name for node in choices if isinstance(node, ast.Constant) for name in texts(node)]
    return (names or [stem]) + texts(assigned(tree, "__virtual_aliases__"))


def function_names(tree: ast.Module) -> Iterator[str]:
    renamed = assigned(tree, "__func_alias__")
    aliases = ast.literal_eval(renamed) if renamed else {}
    defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            copies = isinstance(node.value, ast.Call) and ast.unparse(node.value.func).endswith(("alias_function", "namespaced_function"))
            if copies or (node in tree.body and isinstance(node.value, ast.Name) and node.value.id in defined):
                defined.append(node.targets[0].id)
    return (aliases.get(name, name) for name in defined if not name.startswith("_"))


def functions(venv: str) -> Iterator[tuple[tuple[str, str, str], bool]]:
    """Yields the kind, module and name of each function, and whether its file is for Windows."""
    for kind in ("modules", "states", "renderers"):
        for path in pathlib.Path(venv).glob(f"lib/python*/site-packages/salt/{kind}/[a-z]*.py"):
            tree = ast.parse(path.read_text(encoding="utf-8"))
            for module in module_names(tree, path.stem):
                for name in function_names(tree):
                    if kind != "renderers" or name == "render":
                        yield (kind, module, name), path.name.startswith(WINDOWS_FILES)


def main() -> None:
    places: dict[tuple[str, str, str], str] = {}
    for venv, place in zip(sys.argv[1:], ("current", "dropped")):
        found = list(functions(venv))
        portable = {function for function, for_windows in found if not for_windows}
        for function, _ in found:
            places.setdefault(function, place if function in portable else "windows")
    lines = defaultdict(list)
    for (kind, module, name), place in sorted(places.items()):
        lines[f"{kind} {module} {place}"].append(name)
    for title, names in sorted(lines.items()):
        print(title, *names)


if __name__ == "__main__":
    main()
