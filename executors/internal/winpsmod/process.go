//go:build windows

package winpsmod

import (
	"cmp"
	"context"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

type infoArgs struct {
	PID   int      `salt:"pid"`
	Attrs []string `salt:"attrs,default=None"`
}

// procInfo describes a process, in full or by the attributes named.
func procInfo(_ context.Context, _ *module.Env, a infoArgs) (value.Value, error) {
	p, found, err := wininfo.FindProcess(a.PID)
	if !found {
		return nil, cmp.Or(err, module.Errorf("process PID not found (pid=%d)", a.PID))
	}
	memory, _, err := wininfo.Memory()
	r := p.Raw
	all := value.DictOf(
		"pid", p.PID, "ppid", int(r.InheritedFromUniqueProcessID), "name", p.Name, "exe", p.Path(), "cmdline", argumentsOf(p),
		"username", userOf(p), "status", statusOf(p), "create_time", p.Created(), "cpu_times", valuesOf(cpuOf(p)),
		"memory_info", valuesOf(memoryOf(p)), "memory_percent", 100*float64(r.WorkingSetSize)/float64(max(memory.Total, 1)),
		"num_threads", int(r.NumberOfThreads), "num_handles", int(r.HandleCount),
		"io_counters", value.ListOf(r.ReadOperationCount, r.WriteOperationCount, r.ReadTransferCount, r.WriteTransferCount,
			r.OtherOperationCount, r.OtherTransferCount),
	)
	if len(a.Attrs) == 0 {
		return all, err
	}
	chosen := value.NewDict()
	for _, name := range a.Attrs {
		if !all.Has(name) {
			return nil, module.Invalidf("The attribute %s is not supported on Windows, only %s", name, value.Repr(value.NewList(all.Keys()...)))
		}
		chosen.Set(name, all.Get(name))
	}
	return chosen, err
}

// valuesOf is what is left of a named tuple in a return.
func valuesOf(fields *value.Dict) *value.List {
	values := value.NewList()
	for _, v := range fields.All() {
		values.Append(v)
	}
	return values
}

func argumentsOf(p wininfo.Process) []string {
	arguments, _ := windows.DecomposeCommandLine(p.CommandLine())
	return arguments
}

func userOf(p wininfo.Process) value.Value {
	if name, domain := p.Owner(); name != "" {
		return value.Str(domain + `\` + name)
	}
	return value.None
}

func statusOf(p wininfo.Process) string {
	if p.Suspended {
		return "stopped"
	}
	return "running"
}

func cpuOf(p wininfo.Process) *value.Dict {
	user, system := p.CPU()
	return value.DictOf("user", user, "system", system, "children_user", 0.0, "children_system", 0.0)
}

func memoryOf(p wininfo.Process) *value.Dict {
	r := p.Raw
	return value.DictOf(
		"rss", int(r.WorkingSetSize), "vms", int(r.PagefileUsage), "num_page_faults", int(r.PageFaultCount),
		"peak_wset", int(r.PeakWorkingSetSize), "wset", int(r.WorkingSetSize),
		"peak_paged_pool", int(r.QuotaPeakPagedPoolUsage), "paged_pool", int(r.QuotaPagedPoolUsage),
		"peak_nonpaged_pool", int(r.QuotaPeakNonPagedPoolUsage), "nonpaged_pool", int(r.QuotaNonPagedPoolUsage),
		"pagefile", int(r.PagefileUsage), "peak_pagefile", int(r.PeakPagefileUsage), "private", int(r.PrivatePageCount),
	)
}
