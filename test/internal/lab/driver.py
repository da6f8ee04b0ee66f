"""Publishes jobs, manages keys and reports events for one master, in JSON lines.

Requests come on descriptor 3, replies go to 4 and events to 5. It starts before the master, so no event is missed.
It also runs on Python 3.7, for the old releases.
"""

from __future__ import annotations

import json
import os
import sys
import time
import traceback
from typing import Any, TextIO

import salt.client
import salt.config
import salt.key
import salt.utils.event


def write_line(stream: TextIO, message: dict[str, Any]) -> None:
    stream.write(json.dumps(message, default=repr, skipkeys=True) + "\n")
    stream.flush()


def report_events(opts: dict[str, Any], listening: int) -> None:
    while not os.path.exists(os.path.join(opts["sock_dir"], "master_event_pub.ipc")):
        time.sleep(0.02)
    bus = salt.utils.event.get_master_event(opts, opts["sock_dir"], listen=False)
    while not bus.connect_pub(timeout=5):
        time.sleep(0.02)
    os.close(listening)
    with os.fdopen(5, "w") as events:
        while True:
            event = bus.get_event(wait=60, full=True)
            if event:
                write_line(events, event)


class Driver:
    def __init__(self, opts: dict[str, Any], listening: int) -> None:
        self.opts = opts
        self.listening = listening
        self.client: Any = None

    def started(self) -> None:
        """Answer, which shows that the imports are done."""

    def ready(self) -> None:
        """Wait for the event listener and for a worker of the master."""
        os.read(self.listening, 1)
        self.client = salt.client.LocalClient(mopts=self.opts)
        self.client.pub("no-such-minion", "test.ping", timeout=150)

    def publish(self, job: dict[str, Any]) -> str:
        published = self.client.run_job(timeout=150, **job)
        if not published:
            raise LookupError("the master knows no minion that matches the target")
        return str(published["jid"])

    def key(self, action: str, id: str) -> None:
        keys = salt.key.get_key(self.opts)
        getattr(keys, action)(match=id)
        keys.event.destroy()


def main() -> None:
    opts = salt.config.master_config(sys.argv[1])
    listening, announce = os.pipe()
    if os.fork() == 0:
        os.close(4)
        report_events(opts, announce)
    os.close(announce)

    driver = Driver(opts, listening)
    with os.fdopen(3) as requests, os.fdopen(4, "w") as replies:
        for line in requests:
            request = json.loads(line)
            try:
                write_line(replies, {"result": getattr(driver, request.pop("op"))(**request)})
            except Exception:
                write_line(replies, {"error": traceback.format_exc()})


if __name__ == "__main__":
    main()
