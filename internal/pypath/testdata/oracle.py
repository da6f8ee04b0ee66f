"""Print what os.path makes of each argument."""

import os.path
import sys

for path in sys.argv[1:]:
    answers = [*os.path.split(path), os.path.join(path, "x"), os.path.join("x", path)]
    answers += [os.path.normpath(path), os.path.realpath(path), os.path.expandvars(path)]
    print("|".join(answers))
