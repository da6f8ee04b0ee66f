package statusmod

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// WindowsFuncs lists the module's functions on Windows, where most answer in another form.
func WindowsFuncs() []module.Func {
	portable := slices.DeleteFunc(Funcs(), func(f module.Func) bool { return f.Name != "time" })
	return append(portable,
		module.Def("cpuload", windowsCPULoad),
		module.Def("cpustats", windowsCPUStats),
		module.Def("diskusage", windowsDiskUsage),
		module.Def("master", windowsMaster),
		module.Def("meminfo", windowsMemory),
		module.Def("procs", windowsProcesses),
		module.Def("saltmem", windowsOwnMemory),
		module.Def("uptime", windowsUptime),
	)
}

// windowsCPULoad returns how busy the processors are over a quarter of a second, in percent.
func windowsCPULoad(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	each, err := wininfo.WatchCPUs(ctx, 0.25)
	return value.Float(wininfo.SumOf(each).Busy()), err
}

// windowsCPUStats returns the processors' times and counters since the host started.
func windowsCPUStats(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	each, timesErr := wininfo.ReadCPUTimes()
	processes, listErr := wininfo.Processes()
	switches, calls, err := wininfo.Activity()
	t := wininfo.SumOf(each)
	return value.DictOf(
		"btime", float64(wininfo.BootTime().UnixMilli())/1000,
		"cpu", value.DictOf("user", t.User, "system", t.System, "idle", t.Idle, "irq", t.Interrupt, "dpc", t.DPC),
		"ctxt", switches, "intr", value.DictOf("irqs", value.DictOf("irqs", value.NewList(), "total", t.Interrupts)),
		"processes", len(processes), "softirq", value.DictOf("softirqs", value.NewList(), "total", 0), "syscalls", calls,
	), cmp.Or(timesErr, listErr, err)
}

// windowsMemory returns the use of memory and of the paging files, each as a value and its unit.
func windowsMemory(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	entry := func(bytes uint64) *value.Dict {
		size, unit := scale(bytes)
		return value.DictOf("unit", cmp.Or(unit, "B"), "value", size)
	}
	physical, swap, err := wininfo.Memory()
	return value.DictOf(
		"VmallocTotal", entry(physical.Total), "VmallocUsed", entry(physical.Used()), "VmallocFree", entry(physical.Free),
		"VmallocAvail", entry(physical.Free), "SwapTotal", entry(swap.Total), "SwapUsed", entry(swap.Used()), "SwapFree", entry(swap.Free),
	), err
}

// scale divides by the largest power of 1024 that fits, and returns its letter.
func scale(bytes uint64) (size value.Value, unit string) {
	for i, unit := range slices.Backward([]string{"K", "M", "G", "T"}) {
		if power := uint64(1) << (10 * (i + 1)); bytes >= power {
			return value.Float(float64(bytes) / float64(power)), unit
		}
	}
	return value.Int(bytes), ""
}

type readableArgs struct {
	Readable bool `salt:"human_readable,default=False"`
}

func (a readableArgs) size(bytes uint64) value.Value {
	if !a.Readable {
		return value.Int(bytes)
	}
	size, unit := scale(bytes)
	return value.Str(value.String(size) + unit + "B")
}

type windowsDiskArgs struct {
	readableArgs
	Path string `salt:"path,default=None"`
}

// windowsDiskUsage returns the use of the volume that holds a folder, or of C:.
func windowsDiskUsage(_ context.Context, _ *module.Env, a windowsDiskArgs) (value.Value, error) {
	u, err := wininfo.DiskUsage(cmp.Or(a.Path, `C:\`))
	if err != nil {
		return nil, module.Errorf("Cannot read the usage of %s: %v", a.Path, err)
	}
	return value.DictOf("total", a.size(u.Total), "used", a.size(u.Used()), "free", a.size(u.Free), "percent", u.Percent()), nil
}

// windowsOwnMemory returns the working set of the job's process.
func windowsOwnMemory(_ context.Context, _ *module.Env, a readableArgs) (value.Value, error) {
	p, _, err := wininfo.FindProcess(os.Getpid())
	return a.size(uint64(p.Raw.WorkingSetSize)), err
}

// windowsUptime returns the seconds since the host started, or a text such as "2 days, 3:04:05.678000".
func windowsUptime(_ context.Context, _ *module.Env, a readableArgs) (value.Value, error) {
	up := windows.DurationSinceBoot()
	if !a.Readable {
		return value.Float(up.Seconds()), nil
	}
	const day = 24 * time.Hour
	text := fmt.Sprintf("%d:%02d:%02d.%06d", up%day/time.Hour, up%time.Hour/time.Minute, up%time.Minute/time.Second, up%time.Second/time.Microsecond)
	if days := up / day; days == 1 {
		text = "1 day, " + text
	} else if days > 1 {
		text = fmt.Sprintf("%d days, %s", days, text)
	}
	return value.Str(text), nil
}

type countArgs struct {
	Count bool `salt:"count,default=False"`
}

// windowsProcesses maps each pid to its command line, name and user, or only counts them.
func windowsProcesses(_ context.Context, _ *module.Env, a countArgs) (value.Value, error) {
	processes, err := wininfo.Processes()
	if a.Count {
		return value.Int(len(processes)), err
	}
	all := value.NewDict()
	for _, p := range processes {
		entry := value.DictOf("cmd", p.CommandLine(), "name", p.Name)
		if user, domain := p.Owner(); user != "" {
			entry.Update(value.DictOf("user", user, "user_domain", domain))
		}
		all.Store(value.Int(p.PID), entry)
	}
	return all, err
}

// windowsMaster reports whether this host has a connection to a master's publish port, or None for an unknown name.
func windowsMaster(ctx context.Context, env *module.Env, a masterArgs) (value.Value, error) {
	addrs := netinfo.Resolve(ctx, a.Master)
	if len(addrs) == 0 {
		return value.None, nil
	}
	port := cmp.Or(env.Config.Int("publish_port"), defaultPublishPort)
	sockets, err := wininfo.Sockets()
	return value.Bool(slices.ContainsFunc(sockets, func(s wininfo.Socket) bool {
		return s.State == "ESTABLISHED" && int(s.Remote.Port()) == port && slices.Contains(addrs, s.Remote.Addr().Unmap())
	})), err
}
