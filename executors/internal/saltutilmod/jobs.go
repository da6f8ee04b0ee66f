package saltutilmod

import (
	"context"
	"fmt"
	"slices"
	"syscall"

	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// otherJobs returns the jobs on this host, but for the one that asks, that keep accepts.
func otherJobs(env *module.Env, keep func(job *value.Dict) bool) ([]*value.Dict, error) {
	jobs, err := env.Minion.Jobs()
	return slices.DeleteFunc(jobs, func(job *value.Dict) bool {
		return job.GetStr("jid") == env.Job.GetStr("jid") || !keep(job)
	}), err
}

func started(job *value.Dict) bool { return !job.GetBool("queued") }

func withID(id string) func(*value.Dict) bool {
	return func(job *value.Dict) bool { return job.GetStr("jid") == id }
}

// running lists the jobs that are running on this host.
func running(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	jobs, err := otherJobs(env, started)
	return value.Of(jobs), err
}

type isRunningArgs struct {
	Fun string `salt:"fun"`
}

// isRunning lists the running jobs whose function matches a glob.
func isRunning(_ context.Context, env *module.Env, a isRunningArgs) (value.Value, error) {
	jobs, err := otherJobs(env, func(job *value.Dict) bool { return started(job) && glob.Match(a.Fun, job.GetStr("fun")) })
	return value.Of(jobs), err
}

type jobArgs struct {
	ID string `salt:"jid"`
}

// findJob describes a job that is running or queued, or returns an empty dictionary.
func findJob(_ context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	jobs, err := otherJobs(env, withID(a.ID))
	if len(jobs) == 0 {
		return value.NewDict(), err
	}
	return jobs[0], err
}

type signalJobArgs struct {
	jobArgs
	Signal int `salt:"sig"`
}

// signalJob sends a signal to a job's process and to all that it has started. TERM and KILL also cancel a queued job.
func signalJob(ctx context.Context, env *module.Env, a signalJobArgs) (value.Value, error) {
	jobs, err := otherJobs(env, withID(a.ID))
	if len(jobs) == 0 {
		return value.Str(""), err
	}
	return signalOne(ctx, env, jobs[0], syscall.Signal(a.Signal))
}

func signalOne(ctx context.Context, env *module.Env, job *value.Dict, signal syscall.Signal) (value.Value, error) {
	id := job.GetStr("jid")
	if !started(job) {
		if signal != syscall.SIGTERM && signal != syscall.SIGKILL {
			return nil, module.Errorf("Job %s is queued, and has no process to signal yet", id)
		}
		err := env.Minion.FireLocal(ctx, module.CancelJobEvent, value.DictOf("jid", id))
		return value.Str(fmt.Sprintf("Job %s was taken out of the queue", id)), err
	}
	pid, _ := value.AsInt(job.Get("pid"))
	if err := host.SignalTree(int(pid), signal); err != nil {
		return nil, module.Errorf("Could not signal job %s: %s", id, module.Strerror(err))
	}
	return value.Str(fmt.Sprintf("Signal %d sent to job %s at pid %d", int(signal), id, pid)), nil
}

// termJob sends TERM to a job and to all that it has started.
func termJob(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	return signalJob(ctx, env, signalJobArgs{a, int(syscall.SIGTERM)})
}

// killJob sends KILL to a job and to all that it has started.
func killJob(ctx context.Context, env *module.Env, a jobArgs) (value.Value, error) {
	return signalJob(ctx, env, signalJobArgs{a, int(syscall.SIGKILL)})
}

// termAllJobs sends TERM to every running job.
func termAllJobs(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return signalAll(ctx, env, syscall.SIGTERM)
}

// killAllJobs sends KILL to every running job.
func killAllJobs(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return signalAll(ctx, env, syscall.SIGKILL)
}

func signalAll(ctx context.Context, env *module.Env, signal syscall.Signal) (value.Value, error) {
	jobs, err := otherJobs(env, started)
	reports := value.NewList()
	for _, job := range jobs {
		report, err := signalOne(ctx, env, job, signal)
		if err != nil {
			report = value.Str(err.Error()) // one that has just ended must not shield the rest
		}
		reports.Append(report)
	}
	return reports, err
}
