"""Runs salt-call's start-up once, then forks for each call read from standard input.

A call is a JSON list of arguments on one line. The reply is its output and exit code.
"""

import json
import os
import sys
import tempfile
import traceback
from typing import IO, Any, NoReturn

import salt.cli.call
import salt.cli.caller

run_call = salt.cli.caller.BaseCaller.run


def run_child(caller: Any, args: list[str], out: IO[bytes], err: IO[bytes]) -> NoReturn:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(out.fileno(), 1)
    os.dup2(err.fileno(), 2)
    caller.opts["fun"], caller.opts["arg"] = args[0], args[1:]
    code: object = 0
    try:
        run_call(caller)
    except SystemExit as stop:
        code = stop.code or 0
    except BaseException:
        traceback.print_exc()
        code = 1
    if not isinstance(code, int):
        print(code, file=sys.stderr)
        code = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code & 0xFF)


def text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def serve(caller: Any) -> None:
    for line in sys.stdin:
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            pid = os.fork()
            if pid == 0:
                run_child(caller, json.loads(line), out, err)
            code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            reply = {"Stdout": text_of(out), "Stderr": text_of(err), "Code": code}
        print(json.dumps(reply), flush=True)


salt.cli.caller.BaseCaller.run = serve
sys.argv = ["salt-call", *sys.argv[1:], "test.ping"]
salt.cli.call.SaltCall().run()
