"""The ordered dictionary."""

from collections import OrderedDict

__all__ = ["OrderedDict"]
