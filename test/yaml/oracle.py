"""Answers questions about YAML with Salt's own loader and dumper.

Each line of input is a JSON list of an operation and its arguments. Each line of output is a JSON string:
the result, or "error".
"""

import importlib
import json
import math
import sys
from typing import Any

salt_args = importlib.import_module("salt.utils.args")
salt_yaml = importlib.import_module("salt.utils.yaml")


def literal(text: str) -> Any:
    return eval(text, {"inf": math.inf, "nan": math.nan})


def answer(operation: str, text: str, options: str) -> str:
    if operation == "load":
        return repr(salt_yaml.safe_load(text))
    if operation == "arg":
        return repr(salt_args.yamlify_arg(text))
    data = salt_yaml.safe_load(text) if operation == "redump" else literal(text)
    return str(salt_yaml.safe_dump(data, **literal(options)))


def main() -> None:
    for line in sys.stdin:
        try:
            result = answer(*json.loads(line))
        except (salt_yaml.YAMLError, ValueError, LookupError):
            result = "error"
        print(json.dumps(result))


if __name__ == "__main__":
    main()
