// Package cmdmod is Salt's cmd execution module.
package cmdmod

import "pinch/internal/module"

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("exec_code", execCode),
		module.Def("exec_code_all", execCodeAll),
		module.Def("has_exec", hasExec),
		module.Def("retcode", retcode),
		module.Def("run", run),
		module.Def("run_all", runAll),
		module.Def("run_bg", runBg),
		module.Def("run_chroot", runChroot),
		module.Def("run_stderr", runStderr),
		module.Def("run_stdout", runStdout),
		module.Def("script", script),
		module.Def("script_retcode", scriptRetcode),
		module.Def("shell", shell),
		module.Def("shell_info", shellInfo),
		module.Def("shells", shells),
		module.Def("tty", tty),
		module.Def("which", which),
		module.Def("which_bin", whichBin),
	}
}
