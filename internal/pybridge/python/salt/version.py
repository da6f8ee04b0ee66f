"""The Salt release that Pinch matches."""

from pinch_bridge import link

__version__: str = link.ask("version")
__version_info__ = tuple(int(part) for part in __version__.split("."))
