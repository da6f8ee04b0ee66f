"""The objects behind __salt__, __grains__ and the other names that Salt injects."""

import copy
import functools
from typing import Any, Callable, Dict, Iterator, Mapping, MutableMapping, Sequence

from . import codec, link

Function = Callable[..., Any]

NOT_FOUND = "\0not found"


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


class Opts(Data):
    """__opts__, over the defaults that a file has put under that name."""

    def __init__(self, defaults: Mapping[Any, Any]) -> None:
        super().__init__("opts")
        self._defaults = defaults

    def __getitem__(self, key: Any) -> Any:
        if key == "pillar":
            return link.current().fetch("pillar")
        return self.value()[key] if key in self.value() else self._defaults[key]


class Serializers(Dict[str, Function]):
    def __missing__(self, name: str) -> Function:
        serializer, _, action = name.partition(".")
        if action not in ("serialize", "deserialize"):
            raise KeyError(name)
        return functools.partial(built_in("modules", "slsutil." + action), serializer)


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

    adapted: Function = run
    if function in ("config.get", "grains.get", "pillar.get"):
        adapted = with_any_default(run, is_pillar=function == "pillar.get")
    elif function in ("defaults.merge", "defaults.update", "slsutil.update"):
        adapted = changing_dest(run, has_switch=function != "slsutil.update")
    adapted.__name__ = function.partition(".")[2]
    return adapted


def with_any_default(get: Function, is_pillar: bool) -> Function:
    """Lets the default be any object, such as a marker that tells a missing key from None."""

    def run(*args: Any, **kwargs: Any) -> Any:
        default = args[1] if len(args) > 1 else kwargs.get("default")
        if codec.tagged(default, lambda _: NOT_FOUND) != NOT_FOUND:
            return get(*args, **kwargs)
        if len(args) > 1:
            found = get(args[0], NOT_FOUND, *args[2:], **kwargs)
        else:
            found = get(*args, **dict(kwargs, default=NOT_FOUND))
        if found == NOT_FOUND and is_pillar and default is KeyError:  # which there means that none is given
            return get(*args[:1], **{name: item for name, item in kwargs.items() if name != "default"})
        return default if found == NOT_FOUND else found

    return run


def changing_dest(merge: Function, has_switch: bool) -> Function:
    """Writes the result back into the caller's dictionary, since Pinch has changed only a copy."""

    def run(dest: Any, *args: Any, **kwargs: Any) -> Any:
        merged = merge(dest, *args, **kwargs)
        if has_switch and not (args[2] if len(args) > 2 else kwargs.get("in_place", True)):
            return merged
        dest.update(merged)
        return dest

    return run
