"""The pipe to Pinch, and the calls that are under way on it."""

import itertools
import os
import queue
import re
import sys
import threading
from typing import Any, BinaryIO, Callable, Dict, List, Optional

import salt.exceptions

from . import codec

Message = Dict[str, Any]


class Call:
    """One request from Pinch, with the data that has been fetched for it."""

    def __init__(self, request: Message) -> None:
        self.request = request
        self.data: Dict[str, Any] = {}

    def fetch(self, name: str) -> Any:
        if name not in self.data:
            self.data[name] = ask("data", name=name)
        return self.data[name]


output: BinaryIO = sys.stdout.buffer  # until main has moved the pipe
calls: List[Call] = []  # outermost first
local = threading.local()
_pid = os.getpid()
_writing = threading.Lock()
_numbers = itertools.count(1)
_waiting: "Dict[int, queue.Queue[Message]]" = {}


def current() -> Call:
    """Returns this thread's call. A thread that a module has started works for the outermost one."""
    call: Optional[Call] = getattr(local, "call", None) or next(iter(calls), None)
    if call is None:
        raise salt.exceptions.CommandExecutionError("The call that started this thread has returned")
    return call


def forked() -> bool:
    return os.getpid() != _pid


def send(message: Message, other: Callable[[Any], Any] = str) -> None:
    write(codec.encode(message, other))


def write(line: bytes) -> None:
    with _writing:
        output.write(line)
        output.flush()


def ask(op: str, **fields: Any) -> Any:
    """Has Pinch do something for the current call, and raises what Salt would if that fails."""
    if forked():
        raise salt.exceptions.CommandExecutionError("A forked process cannot call Pinch")
    number = next(_numbers)
    answers = _waiting[number] = queue.Queue()
    try:
        send(dict(fields, op=op, id=current().request["id"], ask=number), codec.refuse)
        answer = answers.get()
    finally:
        del _waiting[number]
    if "error" not in answer:
        return answer["value"]
    if answer["type"] == "TypeError":
        raise TypeError(answer["error"])
    if answer.get("info"):
        raise salt.exceptions.CommandExecutionError(answer["error"], info=answer["info"])
    raise system_error(answer["error"]) or getattr(salt.exceptions, answer["type"])(answer["error"])


def system_error(message: str) -> Optional[OSError]:
    """Some of Salt's functions let the system's errors through and some wrap them, so this one is caught as either."""
    parts = re.fullmatch(r"\[Errno (\d+)\] ([^:]+)(?:: '([^'\\]*)')?", message)
    if not parts:
        return None
    arguments = (int(parts[1]), *filter(None, parts.group(2, 3)))
    kind = type(OSError(*arguments))
    either = type(kind.__name__, (kind, salt.exceptions.CommandExecutionError), {"error": message, "message": message, "info": None})
    error: OSError = either(*arguments)
    return error


def deliver(answer: Message) -> None:
    answers = _waiting.get(answer["ask"])
    if answers:
        answers.put(answer)
