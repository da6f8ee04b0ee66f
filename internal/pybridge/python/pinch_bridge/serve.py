"""Takes requests from Pinch and answers them."""

import builtins
import importlib
import io
import linecache
import logging
import os
import queue
import sys
import threading
import time
import traceback
from types import ModuleType
from typing import Any, BinaryIO, Dict, Optional

import salt.exceptions

from . import codec, link, loader
from .link import Message

EXIT_SECONDS = 2

_state: Dict[str, Any] = {"generation": None, "environ": dict(os.environ)}


def call_function(request: Message) -> Any:
    function = loader.function_of(request["kind"], request["path"], request["attribute"])
    return function(*request["args"], **request["kwargs"])


def call_renderer(request: Message) -> Any:
    data, *place = request["args"]
    render = loader.function_of("renderers", request["path"], request["attribute"])
    source = io.StringIO(data) if isinstance(data, str) else data
    rendered = render(source, *place, **request["kwargs"])
    if isinstance(rendered, io.IOBase):
        rendered.seek(0)
        return rendered.read()
    return rendered


def run_source(request: Message) -> Any:
    """Calls the run function of a #!py file or a py template."""
    label, text = request["label"], request["input"]
    linecache.cache[label] = (len(text), None, text.splitlines(True), label)
    names = dict(loader.injected(), __sls__=request["sls"], saltenv=request["saltenv"])
    names.update({name: names[f"__{name}__"] for name in ("salt", "grains", "pillar", "opts")})
    module = ModuleType("template")
    vars(module).update(request["kwargs"], __file__=request["file"], **names)
    exec(compile(text.encode("utf-8", "surrogateescape"), label, "exec"), vars(module))
    vars(module).update(names)  # "import salt.utils" has taken the name salt
    if "run" not in vars(module):
        raise salt.exceptions.SaltRenderError(f"{label} has no function run()")
    return module.run()


def as_system(text: str) -> str:
    """Spells text as this interpreter reads it from the system, which for 3.6 in the C locale is not UTF-8."""
    return os.fsdecode(text.encode("utf-8", "surrogateescape"))


def follow_parent(request: Message) -> None:
    """Takes over what would be shared if the module ran in Pinch's own process."""
    if request["generation"] != _state["generation"]:
        _state["generation"] = request["generation"]
        loader.reset(request["utils_dirs"])
    before, now = _state["environ"], {as_system(name): as_system(text) for name, text in request["environ"].items()}
    for name in before.keys() - now.keys():
        os.environ.pop(name, None)
    os.environ.update({name: text for name, text in now.items() if before.get(name) != text})
    _state["environ"] = now
    if request["umask"] is not None:
        os.umask(request["umask"])
    logging.getLogger().setLevel(request["log_level"])


def perform(request: Message) -> Any:
    follow_parent(request)
    if request.get("salt"):
        return importlib.import_module("pinch_bridge.fallback").perform(request)
    if request["op"] == "describe":
        return loader.describe(request["kind"], request["path"])
    return {"call": call_function, "render": call_renderer, "run": run_source}[request["op"]](request)


def failure(error: BaseException) -> Message:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename[:1] != "<"]
    summary = "".join(traceback.format_exception_only(type(error), error)).rstrip()
    trace = "Traceback (most recent call last):\n" + "".join(traceback.format_list(frames)) + summary
    known = (salt.exceptions.CommandNotFoundError, salt.exceptions.CommandExecutionError, salt.exceptions.SaltInvocationError, TypeError)
    place = f" (line {frames[-1].lineno} of {frames[-1].filename})" if frames else ""
    return {
        "error": getattr(error, "error", str(error)) if isinstance(error, known) else summary,
        "type": next((kind.__name__ for kind in known if isinstance(error, kind)), ""),
        "info": error.info if isinstance(error, salt.exceptions.CommandExecutionError) else None,
        "summary": " ".join(summary.split()) + place,
        "traceback": trace,
    }


def answer(request: Message) -> None:
    call = link.local.call = link.Call(request)
    link.calls.append(call)
    try:
        loader.set_saltenv(request["saltenv"])
        # A generator in the result may still need the call.
        line = codec.encode({"id": request["id"], "value": perform(request), "retcode": loader.context.pop("retcode", None)}, str)
    except BaseException as error:  # sys.exit too
        loader.context.pop("retcode", None)
        line = codec.encode(dict(failure(error), id=request["id"]), str)
    if link.forked():
        os._exit(0)
    link.calls.remove(call)
    link.local.call = None
    if link.calls:
        loader.set_saltenv(link.calls[-1].request["saltenv"])
    link.write(line)


def read(pipe: BinaryIO, requests: "queue.Queue[Optional[Message]]") -> None:
    try:
        for line in pipe:
            message = codec.decode(line)
            if "ask" in message:
                link.deliver(message)
            elif message["nested"]:
                threading.Thread(target=answer, args=(message,), daemon=True).start()
            else:
                requests.put(message)
    except Exception:
        traceback.print_exc()
    # Pinch is done or dead. No thread of a module may keep this process alive.
    requests.put(None)
    time.sleep(EXIT_SECONDS)
    os._exit(1)


class LogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            if not link.forked():
                link.send({"log": self.format(record), "level": record.levelno, "logger": record.name})
        except Exception:
            self.handleError(record)


def set_up_logging() -> None:
    def method(level: int) -> Any:
        return lambda logger, *args, **kwargs: logger.log(level, *args, **kwargs)

    for name, level in (("garbage", 1), ("trace", 5), ("profile", 15)):
        setattr(logging.Logger, name, method(level))
    logging.getLogger().handlers[:] = [LogHandler()]  # a real Salt has added its own


def main() -> None:
    # The pipes move out of reach of print, input and the commands that a module runs.
    pipe, link.output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = open(1, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
    set_up_logging()
    vars(builtins).setdefault("__salt_system_encoding__", "utf-8")
    link.send({"ready": True})

    # Outermost calls run on the main thread, the only one that may set signal handlers.
    requests: "queue.Queue[Optional[Message]]" = queue.Queue()
    threading.Thread(target=read, args=(pipe, requests), daemon=True).start()
    for request in iter(requests.get, None):
        answer(request)
