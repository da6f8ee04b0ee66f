"""The objects behind __salt__, __grains__ and the other names that Salt injects."""

import copy
from typing import Any, Callable, Iterator, Mapping, MutableMapping, Sequence

from . import link

Function = Callable[..., Any]


class Data(MutableMapping[Any, Any]):
    """A dictionary of the current call. It is fetched on first use, since a pillar may be large."""

    def __init__(self, name: str) -> None:
        self._name = name

    def value(self) -> Any:
        return link.current().fetch(self._name)

    def copy(self) -> Any:
        return self.value().copy()

    def __getitem__(self, key: Any) -> Any:
        return self.value()[key]

    def __setitem__(self, key: Any, item: Any) -> None:
        self.value()[key] = item

    def __delitem__(self, key: Any) -> None:
        del self.value()[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.value())

    def __len__(self) -> int:
        return len(self.value())

    def __repr__(self) -> str:
        return repr(self.value())

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Any:
        return copy.deepcopy(self.value(), memo)


class Lowstate(Sequence[Any]):
    def __getitem__(self, index: Any) -> Any:
        return link.current().fetch("lowstate")[index]

    def __len__(self) -> int:
        return len(link.current().fetch("lowstate"))


class Functions(Mapping[str, Function]):
    """The execution or state functions. A custom one is called directly, so any object can be passed to it."""

    def __init__(self, kind: str, custom: Callable[[str, str, str], Function]) -> None:
        self._kind = kind
        self._custom = custom

    def __getitem__(self, name: str) -> Function:
        found = link.ask("find", kind=self._kind, name=name)
        if "missing" in found:
            raise KeyError(name)
        if "path" in found:
            return self._custom(self._kind, found["path"], found["attribute"])
        return built_in(self._kind, name)

    def __getattr__(self, module: str) -> Any:
        if module.startswith("_"):
            raise AttributeError(module)
        return ModuleFunctions(self, module)

    def __iter__(self) -> Iterator[str]:
        return iter(link.ask("list", kind=self._kind))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __bool__(self) -> bool:
        return True


class ModuleFunctions:
    """The cmd in __salt__.cmd.run."""

    def __init__(self, functions: Functions, module: str) -> None:
        self._functions = functions
        self._module = module

    def __getattr__(self, name: str) -> Function:
        try:
            return self._functions[f"{self._module}.{name}"]
        except KeyError as error:
            raise AttributeError(*error.args) from None


def built_in(kind: str, function: str) -> Function:
    def run(*args: Any, **kwargs: Any) -> Any:
        call = link.current()
        try:
            return link.ask("call", kind=kind, name=function, args=list(args), kwargs=kwargs)
        finally:
            if function.startswith(("grains.", "pillar.", "saltutil.", "state.")):
                call.data.pop("grains", None)
                call.data.pop("pillar", None)

    run.__name__ = function.partition(".")[2]
    return run
