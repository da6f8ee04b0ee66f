"""Renders the cases on standard input with Jinja2, set up as Salt does, and prints the outcomes as JSON."""

import datetime
import importlib
import json
import sys
import warnings
from typing import Any

# Imported by name, so that the type checker does not need the package.
jinja2: Any = importlib.import_module("jinja2")
sandbox: Any = importlib.import_module("jinja2.sandbox")


def render(case: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    env = sandbox.SandboxedEnvironment(
        loader=jinja2.DictLoader(request["templates"]),
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        undefined=jinja2.Undefined if case["lax"] else jinja2.StrictUndefined,
        # The optimizer turns some values into source code and back, which changes them.
        optimized=False,
        **case["options"],
    )
    env.globals["everywhere"] = "global"
    variables = json.loads(request["variables"])
    variables["when"] = datetime.datetime.fromisoformat("2021-01-03 15:04:05.000678")
    variables["then"] = datetime.datetime.fromisoformat("2020-02-29 00:30:00")
    variables["members"] = {1, 2, 3}
    try:
        return {"Output": env.from_string(case["text"]).render(variables)}
    except jinja2.TemplateSyntaxError as error:
        return {"Class": "TemplateSyntaxError", "Message": error.message, "Line": error.lineno}
    except jinja2.TemplateNotFound as error:
        return {"Class": "TemplateNotFound", "Message": str(error)}
    except Exception as error:  # noqa: BLE001
        return {"Class": type(error).__name__, "Message": str(error)}


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    json.dump([render(case, request) for case in request["cases"]], sys.stdout)


main()
