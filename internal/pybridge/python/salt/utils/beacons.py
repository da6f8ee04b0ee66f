"""Reading a beacon's config, which is a list of dictionaries."""

from typing import Any, Container, Dict, List


def list_to_dict(config: List[Dict[str, Any]]) -> Dict[str, Any]:
    return {key: setting for item in config for key, setting in item.items()}


def remove_hidden_options(config: List[Dict[str, Any]], whitelist: Container[str]) -> List[Dict[str, Any]]:
    config[:] = [item for item in config if all(key in whitelist or not key.startswith("_") for key in item)]
    return config
