"""Answer pairs of texts on stdin with difflib's unified diff of each."""

import difflib
import json
import sys

pairs: list[list[str]] = json.load(sys.stdin)
diffs = [difflib.unified_diff(a.splitlines(True), b.splitlines(True)) for a, b in pairs]
json.dump(["".join(lines) for lines in diffs], sys.stdout)
