"""Adds a function to a module that Pinch has."""


def __virtual__() -> str:
    return "test"


def lamp() -> str:
    return "added"


def echo(text: str) -> str:
    return "Pinch has this one, so " + text + " never gets here"
