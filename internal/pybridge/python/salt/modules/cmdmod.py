"""The cmd functions, as custom grains import them."""

from functools import partial

from pinch_bridge.names import built_in

run = built_in("modules", "cmd.run")
run_all = built_in("modules", "cmd.run_all")
run_stdout = built_in("modules", "cmd.run_stdout")
run_stderr = built_in("modules", "cmd.run_stderr")
retcode = built_in("modules", "cmd.retcode")
shell = built_in("modules", "cmd.shell")

_run_quiet = partial(run, output_loglevel="quiet")
_run_all_quiet = partial(run_all, output_loglevel="quiet")
_retcode_quiet = partial(retcode, output_loglevel="quiet")
