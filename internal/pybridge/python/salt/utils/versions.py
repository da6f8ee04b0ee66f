"""Comparing versions."""

import functools
import operator
import re
from typing import Any, Callable, List, Optional


@functools.total_ordering
class LooseVersion:
    """Compares runs of digits as numbers and the rest as text."""

    def __init__(self, vstring: str) -> None:
        self.vstring = vstring
        parts = [part for part in re.split(r"(\d+|[a-z]+|\.)", vstring) if part not in ("", ".")]
        self.version = [int(part) if part.isdecimal() else part for part in parts]

    def _key(self) -> List[str]:
        return [str(part).zfill(32) if isinstance(part, int) else str(part) for part in self.version]

    def __eq__(self, other: object) -> bool:
        return self._key() == LooseVersion(str(other))._key()

    def __lt__(self, other: object) -> bool:
        return self._key() < LooseVersion(str(other))._key()

    def __str__(self) -> str:
        return self.vstring

    def __repr__(self) -> str:
        return f"LooseVersion ('{self}')"


def version_cmp(pkg1: Any, pkg2: Any, ignore_epoch: bool = False) -> int:
    first, second = (LooseVersion(str(text).split(":", 1)[-1] if ignore_epoch else str(text)) for text in (pkg1, pkg2))
    return (second < first) - (first < second)


def compare(
    ver1: Any = "", oper: str = "==", ver2: Any = "", cmp_func: Optional[Callable[..., Any]] = None, ignore_epoch: bool = False
) -> bool:
    tests = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}
    order = (cmp_func or version_cmp)(ver1, ver2, ignore_epoch=ignore_epoch)
    return oper in tests and order is not None and bool(tests[oper](order, 0))
