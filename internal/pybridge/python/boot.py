"""Given to python3 -c. Reads the other sources from standard input, so that nothing is written to disk."""

import sys

if sys.version_info < (3, 6):
    sys.exit("Pinch needs Python 3.6 or later")
# The working folder must not supply modules to a process that runs as root.
sys.path[:] = [entry for entry in sys.path if entry]

import importlib.util  # noqa: E402
import json  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402
from typing import Any, Dict, Optional  # noqa: E402


class Package(ModuleType):
    """Imports a submodule on first use, since files count on Salt having imported it already."""

    def __getattr__(self, name: str) -> ModuleType:
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            return importlib.import_module(self.__name__ + "." + name)
        except ImportError as error:
            raise AttributeError(str(error)) from None


class Importer:
    def __init__(self, sources: Dict[str, str]) -> None:
        self.sources = sources

    def find_spec(self, name: str, *_: Any) -> Optional[ModuleSpec]:
        loader: Any = self
        for ending in ("/__init__.py", ".py"):
            path = name.replace(".", "/") + ending
            if path in self.sources:
                return ModuleSpec(name, loader, origin=path, is_package=ending != ".py")
        if "salt/__init__.py" in self.sources and name.startswith("salt.") and not name.startswith("salt.loaded."):
            raise ModuleNotFoundError(f"No module named '{name}' in Pinch's salt package", name=name)
        return None

    def create_module(self, spec: ModuleSpec) -> Optional[ModuleType]:
        return None if spec.submodule_search_locations is None else Package(spec.name)

    def exec_module(self, module: Any) -> None:
        path = module.__spec__.origin
        exec(compile(self.sources[path], f"<pinch>/{path}", "exec"), vars(module))


sys.meta_path.insert(0, Importer(json.loads(sys.stdin.buffer.readline().decode())))
if importlib.util.find_spec("salt") is None:
    sys.exit("Salt is not installed for this interpreter (see the setting python_interpreter)")
importlib.import_module("pinch_bridge.serve").main()
