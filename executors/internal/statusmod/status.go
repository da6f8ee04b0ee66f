// Package statusmod is Salt's status module.
package statusmod

import (
	"context"
	"time"

	"pinch/internal/module"
	"pinch/internal/py"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("all_status", allStatus),
		module.Def("cpuinfo", cpuinfo),
		module.Def("cpustats", cpustats),
		module.Def("custom", custom),
		module.Def("diskstats", diskstats),
		module.Def("diskusage", diskusage),
		module.Def("loadavg", loadavg),
		module.Def("master", master),
		module.Def("meminfo", meminfo),
		module.Def("netdev", netdev),
		module.Def("netstats", netstats),
		module.Def("nproc", nproc),
		module.Def("pid", pid),
		module.Def("procs", procs),
		module.Def("time", localTime),
		module.Def("uptime", uptime),
		module.Def("version", version),
		module.Def("vmstats", vmstats),
		module.Def("w", w),
	}
}

type timeArgs struct {
	Format string `salt:"format,default='%A, %d. %B %Y %I:%M%p'"`
}

// localTime returns the host's time in a strftime format.
func localTime(_ context.Context, _ *module.Env, a timeArgs) (value.Value, error) {
	return value.Str(py.Strftime(time.Now(), a.Format)), nil
}
