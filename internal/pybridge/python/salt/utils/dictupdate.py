"""Merging nested dictionaries."""

import copy
from typing import Any, Mapping


def update(dest: Any, upd: Mapping[Any, Any], recursive_update: bool = True, merge_lists: bool = False) -> Any:
    for key, new in upd.items():
        old = dest.get(key) if recursive_update else None
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            update(old, new, merge_lists=merge_lists)
        elif merge_lists and isinstance(old, list) and isinstance(new, list):
            dest[key] = old + [item for item in new if item not in old]
        else:
            dest[key] = new
    return dest


def merge_recurse(obj_a: Any, obj_b: Any, merge_lists: bool = False) -> Any:
    return update(copy.deepcopy(obj_a), obj_b, merge_lists=merge_lists)


def merge(obj_a: Any, obj_b: Any, strategy: str = "smart", renderer: str = "yaml", merge_lists: bool = False) -> Any:
    from pinch_bridge.names import built_in

    return built_in("modules", "slsutil.merge")(obj_a, obj_b, strategy, renderer, merge_lists)
