"""Decorators that make a function fail when a program is missing."""

import functools
from typing import Any, Callable, Sequence

import salt.utils.path
from salt.exceptions import CommandNotFoundError

Function = Callable[..., Any]


def _needing(exes: Sequence[str], complaint: str) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            if not salt.utils.path.which_bin(exes):
                raise CommandNotFoundError(complaint)
            return function(*args, **kwargs)

        return checked

    return decorate


def which(exe: str) -> Callable[[Function], Function]:
    return _needing([exe], f"The '{exe}' binary was not found in $PATH.")


def which_bin(exes: Sequence[str]) -> Callable[[Function], Function]:
    return _needing(exes, f"None of provided binaries({list(exes)}) were found in $PATH.")
