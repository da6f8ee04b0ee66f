//go:build windows

// Package winpsmod is the ps module on Windows, with the answers of Python's psutil.
package winpsmod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/procsearch"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("boot_time", bootTime),
		module.Def("cpu_percent", cpuPercent),
		module.Def("cpu_times", cpuTimes),
		module.Def("disk_partition_usage", diskPartitionUsage),
		module.Def("disk_partitions", diskPartitions),
		module.Def("disk_usage", diskUsage),
		module.Def("get_pid_list", getPIDList),
		module.Def("kill_pid", killPID),
		module.Def("network_io_counters", networkIOCounters),
		module.Def("num_cpus", numCPUs),
		module.Def("pgrep", pgrep),
		module.Def("pkill", pkill),
		module.Def("proc_info", procInfo),
		module.Def("status", status),
		module.Def("swap_memory", swapMemory),
		module.Def("top", top),
		module.Def("total_physical_memory", totalPhysicalMemory),
		module.Def("virtual_memory", virtualMemory),
	}
}

// getPIDList returns the pid of every process.
func getPIDList(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	all, err := wininfo.Processes()
	pids := value.NewList()
	for _, p := range all {
		pids.Append(value.Int(p.PID))
	}
	return pids, err
}

func table() procsearch.Table[wininfo.Process] {
	return procsearch.Table[wininfo.Process]{
		List: wininfo.Processes, Arguments: argumentsOf, Signal: terminate,
		PID:       func(p wininfo.Process) int { return p.PID },
		Name:      func(p wininfo.Process) string { return p.Name },
		BelongsTo: func(p wininfo.Process, user string) bool { return userOf(p) == value.Str(user) },
	}
}

// pgrep returns the pids of the processes whose name, or with full whose command line, holds a pattern, or None.
// A user is given as DOMAIN\name.
func pgrep(_ context.Context, _ *module.Env, a procsearch.GrepArgs) (value.Value, error) {
	return table().Grep(a)
}

// pkill ends the processes that ps.pgrep finds, apart from this job, and returns their pids or None.
func pkill(_ context.Context, _ *module.Env, a procsearch.KillArgs) (value.Value, error) {
	return table().Kill(a)
}

type killArgs struct {
	PID    int `salt:"pid"`
	Signal int `salt:"signal,default=15"`
}

// killPID ends a process at once, and reports whether there was one. The signal must be 15 or 9.
func killPID(_ context.Context, _ *module.Env, a killArgs) (value.Value, error) {
	p, found, err := wininfo.FindProcess(a.PID)
	if found {
		found, err = terminate(p, a.Signal)
	}
	return value.Bool(found), err
}

func terminate(p wininfo.Process, signal int) (ended bool, err error) {
	if signal != int(windows.SIGTERM) && signal != int(windows.SIGKILL) {
		return false, module.Invalidf("Windows has no signal %d: only 15 and 9, which end a process, are supported", signal)
	}
	err = p.With(windows.PROCESS_TERMINATE, func(handle windows.Handle) error { return windows.TerminateProcess(handle, uint32(signal)) })
	if err != nil && !errors.Is(err, wininfo.ErrGone) {
		return false, fmt.Errorf("cannot end process %d: %w", p.PID, err)
	}
	return err == nil, nil
}

type statusArgs struct {
	Status string `salt:"status"`
}

// status returns the pid and name of each process that is "running", or "stopped".
func status(_ context.Context, _ *module.Env, a statusArgs) (value.Value, error) {
	if a.Status == "" {
		return nil, module.Invalidf("Filter is required for ps.status")
	}
	all, err := wininfo.Processes()
	found := value.NewList()
	for _, p := range all {
		if statusOf(p) == a.Status {
			found.Append(value.DictOf("pid", p.PID, "name", p.Name))
		}
	}
	return found, err
}

type topArgs struct {
	Count    int     `salt:"num_processes,default=5"`
	Interval float64 `salt:"interval,default=3"`
}

// top watches for some seconds, and describes the processes that used the most CPU time in them.
func top(ctx context.Context, _ *module.Env, a topArgs) (value.Value, error) {
	before, err := wininfo.Processes()
	if err = cmp.Or(err, poll.Sleep(ctx, a.Interval)); err != nil {
		return nil, err
	}
	after, err := wininfo.Processes()
	used := map[int]int64{}
	for sign, processes := range map[int64][]wininfo.Process{-1: before, 1: after} {
		for _, p := range processes {
			used[p.PID] += sign * (p.Raw.UserTime + p.Raw.KernelTime)
		}
	}
	slices.SortStableFunc(after, func(p, q wininfo.Process) int { return cmp.Compare(used[q.PID], used[p.PID]) })
	busiest := value.NewList()
	for _, p := range after[:min(max(a.Count, 1), len(after))] {
		command := value.Of(argumentsOf(p))
		if !value.Truth(command) {
			command = value.Str(p.Name)
		}
		busiest.Append(value.DictOf("cmd", command, "user", userOf(p), "status", statusOf(p), "pid", p.PID,
			"create_time", p.Created(), "cpu", cpuOf(p), "mem", memoryOf(p)))
	}
	return busiest, err
}
