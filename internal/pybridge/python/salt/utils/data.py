"""Looking into, comparing and decoding data."""

import datetime
import unicodedata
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


def decode(
    data: Any,
    encoding: Optional[str] = None,
    errors: str = "strict",
    keep: bool = False,
    normalize: bool = False,
    preserve_dict_class: bool = False,
    preserve_tuples: bool = False,
    to_str: bool = False,
) -> Any:
    """Returns a copy with text for all bytes. With keep, those that do not decode stay. As in Salt, no dict keeps its class."""

    def convert(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {convert(key): convert(inner) for key, inner in item.items()}
        if isinstance(item, (list, tuple)):
            return (tuple if preserve_tuples and isinstance(item, tuple) else list)(map(convert, item))
        if isinstance(item, datetime.datetime):
            return item.isoformat()
        if isinstance(item, (bytes, bytearray)):
            try:
                item = item.decode(encoding or "utf-8", errors)
            except UnicodeDecodeError:
                if not keep:
                    raise
        return unicodedata.normalize("NFC", item) if normalize and isinstance(item, str) else item

    return convert(data)


traverse_dict = traverse_dict_and_list
