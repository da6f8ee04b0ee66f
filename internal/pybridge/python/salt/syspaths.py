"""Salt's default folders, which no setting moves."""

import os

from pinch_bridge import link

ROOT_DIR: str = link.ask("default", name="root_dir")
CONFIG_DIR: str = os.path.dirname(link.ask("default", name="conf_file"))
CACHE_DIR = os.path.join(ROOT_DIR, "var", "cache", "salt")
LOGS_DIR = os.path.join(ROOT_DIR, "var", "log", "salt")
PIDFILE_DIR = os.path.join(ROOT_DIR, "var", "run")
SOCK_DIR = os.path.join(PIDFILE_DIR, "salt")
SRV_ROOT_DIR = os.path.join(ROOT_DIR, "srv")
BASE_FILE_ROOTS_DIR = os.path.join(SRV_ROOT_DIR, "salt")
BASE_PILLAR_ROOTS_DIR = os.path.join(SRV_ROOT_DIR, "pillar")
