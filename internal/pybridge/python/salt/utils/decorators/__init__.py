"""Decorators for a module's functions."""

import functools
import shlex
import subprocess
import sys
from typing import Any, Callable, Dict

from salt.utils.versions import version_cmp


def memoize(func: Callable[..., Any]) -> Callable[..., Any]:
    known: Dict[str, Any] = {}

    @functools.wraps(func)
    def remembering(*args: Any, **kwargs: Any) -> Any:
        key = repr((args, sorted(kwargs.items())))
        if key not in known:
            known[key] = func(*args, **kwargs)
        return known[key]

    return remembering


def _exit_code(command: str) -> int:
    words = shlex.split(command, posix=sys.platform != "win32")
    try:
        return subprocess.call(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except OSError:
        return -1


def _is_met(dependency: Any, names: Dict[str, Any], options: Dict[str, Any]) -> bool:
    if "retcode" in options:
        return bool(_exit_code(dependency) == options["retcode"])
    if "nonzero_retcode" in options:
        return bool(_exit_code(dependency)) == bool(options["nonzero_retcode"])
    found = names.get(dependency)
    if found and "version" in options:
        return version_cmp(getattr(found, "__version__", None), options["version"]) >= 0
    return dependency is True or bool(found)


def depends(*dependencies: Any, **options: Any) -> Callable[[Any], Any]:
    """Has the loader hide a function, or offer fallback_function in its place, unless each dependency is met.

    A dependency is True, the name of one of the file's imports, or a command whose return code is given.
    """
    names = sys._getframe(1).f_globals

    def decorate(function: Any) -> Any:
        if not all(_is_met(dependency, names, options) for dependency in dependencies):
            function._stand_in = options.get("fallback_function")
        return function

    return decorate
