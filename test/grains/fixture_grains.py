"""Prints the grains that Salt's own code finds under each given folder, as if that were the root.

Usage: fixture_grains.py GROUP=FOLDER...
"""

import contextlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import distro
import salt.grains.core as core


def run_all(command: str | list[str], **_: Any) -> dict[str, Any]:
    argv = shlex.split(command) if isinstance(command, str) else command
    argv[0] = core.salt.utils.path.which(os.path.basename(argv[0]))
    done = subprocess.run(argv, capture_output=True, text=True, check=False)
    return {"retcode": done.returncode, "stdout": done.stdout.strip()}


@contextlib.contextmanager
def rooted(root: str) -> Iterator[None]:
    stat = os.stat

    def moved(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(path: str, *args: Any, **kwargs: Any) -> Any:
            path = path.replace("/sys/devices/virtual/dmi", "/sys/class/dmi")
            return function(path if path.startswith(root) else root + path, *args, **kwargs)

        return call

    def which(name: str) -> str | None:
        path = root + (name if name.startswith("/") else "/bin/" + name)
        with contextlib.suppress(OSError):
            stat(path)
            return path
        return None

    found = distro.LinuxDistribution(root_dir=root)
    release = (found.name(), found.version(best=True), found.codename())
    core.__opts__ = {}
    core.__salt__ = {"cmd.run_all": run_all, "cmd.run": lambda command: run_all(command)["stdout"]}
    with (
        mock.patch("os.stat", moved(os.stat)),
        mock.patch("os.access", moved(os.access)),
        mock.patch("salt.utils.files.fopen", moved(open)),
        mock.patch("salt.utils.path.which", which),
        mock.patch("salt.utils.path.which_bin", lambda _: None),
        mock.patch.object(core, "_linux_distribution", lambda: release),
        mock.patch("platform._os_release_candidates", (root + "/etc/os-release", root + "/usr/lib/os-release")),
        # Salt's packages bundle a Python without this module.
        mock.patch.dict(sys.modules, {"lsb_release": None}),
    ):
        yield


def os_grains() -> Any:
    grains = core._linux_distribution_data()
    if grains["osrelease"]:
        grains.update(core._osrelease_data(grains["os"], grains["osfullname"], grains["osrelease"]))
    return grains


def machine_grains() -> dict[str, Any]:
    grains = {"kernel": "Linux", "num_gpus": 0, "gpus": [], "init": core._linux_init_system()}
    for collect in (core._linux_cpudata, core._linux_memdata, core._linux_gpu_data, core.dns):
        grains.update(collect())
    grains.update(core._linux_devicetree_platform_data())
    for derive in (core._hw_data, core._virtual, core._virtual_hv):
        grains.update(derive(grains))
    if core.salt.utils.path.which("systemctl"):
        grains["systemd"] = core._systemd()
    del grains["kernel"]
    return grains


def main() -> None:
    for argument in sys.argv[1:]:
        group, root = argument.split("=", 1)
        with rooted(root):
            grains = os_grains() if group == "os" else machine_grains()
        print(json.dumps(grains, sort_keys=True))


if __name__ == "__main__":
    main()
