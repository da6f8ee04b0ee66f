"""Looking into and comparing data."""

from typing import Any, Dict, List, Mapping, Optional, Sequence

from pinch_bridge import link


def traverse_dict_and_list(data: Any, key: Any, default: Any = None, delimiter: str = ":") -> Any:
    found = link.ask("traverse", data=data, key=key, delimiter=delimiter)
    return found[0] if found else default


def is_true(value: Any = None) -> bool:
    return bool(link.ask("is_true", data=value))


def compare_dicts(old: Optional[Mapping[Any, Any]] = None, new: Optional[Mapping[Any, Any]] = None) -> Dict[Any, Any]:
    old, new = old or {}, new or {}
    changed = (key for key in {**old, **new} if key not in old or key not in new or old[key] != new[key])
    return {key: {"old": old.get(key, ""), "new": new.get(key, "")} for key in changed}


def compare_lists(old: Sequence[Any] = (), new: Sequence[Any] = ()) -> Dict[str, List[Any]]:
    sides = {"new": [item for item in new if item not in old], "old": [item for item in old if item not in new]}
    return {side: items for side, items in sides.items() if items}


traverse_dict = traverse_dict_and_list
