package psmod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/procsearch"
	"pinch/internal/value"
)

// getPIDList returns the pid of every process.
func getPIDList(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	pids, err := numbersIn("/proc")
	list := value.NewList()
	for _, pid := range pids {
		list.Append(value.Int(pid))
	}
	return list, err
}

func table(ctx context.Context, env *module.Env) procsearch.Table[process] {
	return procsearch.Table[process]{
		List: allProcesses, Name: process.name, Arguments: process.cmdline, Signal: process.signal,
		PID:       func(p process) int { return p.pid },
		BelongsTo: func(p process, user string) bool { return p.username(ctx, env) == user },
	}
}

// pgrep returns the pids of the processes whose name, or with full whose command line, holds a pattern, or None.
// A user without a name is given by uid.
func pgrep(ctx context.Context, env *module.Env, a procsearch.GrepArgs) (value.Value, error) {
	return table(ctx, env).Grep(a)
}

// pkill signals the processes that ps.pgrep finds, apart from this job, and returns their pids or None.
func pkill(ctx context.Context, env *module.Env, a procsearch.KillArgs) (value.Value, error) {
	return table(ctx, env).Kill(a)
}

type killArgs struct {
	PID    int `salt:"pid"`
	Signal int `salt:"signal,default=15"`
}

// killPID signals a process, and reports whether there was one.
func killPID(_ context.Context, _ *module.Env, a killArgs) (value.Value, error) {
	p, ok := readProcess(a.PID)
	if !ok {
		return value.False, nil
	}
	sent, err := p.signal(a.Signal)
	return value.Bool(sent), err
}

// signal takes a handle on the pid before it checks whose it is, so that it cannot hit a successor.
func (p process) signal(number int) (sent bool, err error) {
	handle, err := os.FindProcess(p.pid)
	if err != nil {
		return false, err
	}
	defer func() { _ = handle.Release() }()
	if _, ok := p.again(); !ok {
		return false, nil
	}
	if err = handle.Signal(syscall.Signal(number)); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return false, fmt.Errorf("cannot send signal %d to process %d: %w", number, p.pid, err)
	}
	return err == nil, nil
}

type statusArgs struct {
	Status string `salt:"status"`
}

// status returns the pid and name of each process in a state such as running, sleeping or zombie.
func status(_ context.Context, _ *module.Env, a statusArgs) (value.Value, error) {
	if a.Status == "" {
		return nil, module.Invalidf("Filter is required for ps.status")
	}
	all, err := allProcesses()
	found := value.NewList()
	for _, p := range all {
		if p.state() == a.Status {
			found.Append(value.DictOf("pid", p.pid, "name", p.name()))
		}
	}
	return found, err
}

type topArgs struct {
	Count    int     `salt:"num_processes,default=5"`
	Interval float64 `salt:"interval,default=3"`
}

// top watches for some seconds, and describes the processes that used the most CPU time in them.
func top(ctx context.Context, env *module.Env, a topArgs) (value.Value, error) {
	before, err := allProcesses()
	if err = cmp.Or(err, poll.Sleep(ctx, a.Interval)); err != nil {
		return nil, err
	}
	var survivors []process
	used := map[int]int64{}
	for _, p := range before {
		if now, ok := p.again(); ok {
			survivors, used[p.pid] = append(survivors, now), now.ticksUsed()-p.ticksUsed()
		}
	}
	slices.SortStableFunc(survivors, func(p, q process) int { return cmp.Compare(used[q.pid], used[p.pid]) })
	busiest := value.NewList()
	for _, p := range survivors[:min(max(a.Count, 1), len(survivors))] {
		command := value.Of(p.cmdline())
		if !value.Truth(command) {
			command = value.Str(p.name())
		}
		busiest.Append(value.DictOf("cmd", command, "user", p.username(ctx, env), "status", p.state(), "pid", p.pid,
			"create_time", p.createTime(), "cpu", p.cpuTimes(), "mem", p.memory()))
	}
	return busiest, nil
}
