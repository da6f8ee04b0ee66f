package worker

import (
	"context"
	"time"

	"pinch/internal/job"
	"pinch/internal/module"
	"pinch/internal/returner"
	"pinch/internal/value"
)

// ReleaseEvent tells the daemon that a job has ended, though its worker stays for the returners.
const ReleaseEvent = "pinch/job_ended"

const releaseTimeout = 5 * time.Second

// runReturners is for a job whose return is safe, and whose record is gone.
func runReturners(ctx context.Context, env *module.Env, load *value.Dict) {
	if len(returner.Names(env.Config, env.Job)) == 0 {
		return
	}
	brief, cancel := context.WithTimeout(ctx, releaseTimeout)
	defer cancel()
	_ = env.Minion.FireLocal(brief, ReleaseEvent, value.DictOf("jid", env.Job.Get("jid"))) // otherwise the exit says it

	// Salt adds a function's own outputter only to what the master gets. That of an error stays.
	if load = load.Copy(); load.GetBool("success") || load.GetStr("out") != "nested" {
		load.Delete("out")
	}
	load.Delete(job.ReturnAs)
	defer env.Python.Close()
	returner.Run(ctx, env, load)
}
