package daemon

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pinch/internal/job"
	"pinch/internal/py"
	"pinch/internal/schedule"
	"pinch/internal/value"
)

var lastOwnID atomic.Value

// startOwnJob runs a publication that no master sent, and gives it an id.
func (d *Daemon) startOwnJob(ctx context.Context, master string, publication *value.Dict) {
	if ctx.Err() != nil {
		return // a refresh may end while the daemon stops
	}
	id := job.NewID()
	for lastOwnID.Swap(id) == id { // a coarse clock gives jobs that are due together the same one
		id = job.NewID()
	}
	publication.Set("jid", id)
	d.Log.Info("Executing a job of the minion's own", "jid", id, "function", publication.GetStr("fun"), "schedule", publication.GetStr("schedule"))
	d.workers.submit(ctx, job.Record{Publication: publication, Master: master})
}

// runningScheduled counts the runs of a scheduled job, an earlier daemon's too, but not those that only wait for the master.
func (d *Daemon) runningScheduled(name string) (count int) {
	for _, record := range d.workers.records() {
		if record.Publication.GetStr("schedule") != name {
			continue
		}
		if stored, err := d.Records().Load(record.ID()); err != nil || stored.Return.Len() == 0 {
			count++
		}
	}
	return count
}

// scheduledPublication is the publication of a scheduled job. The returners of the whole schedule are in shared.
func scheduledPublication(j schedule.Job, shared []string, now time.Time) *value.Dict {
	given, _ := value.Items(j.Fields.Get("args"))
	args, echoed := value.NewList(slices.Clone(given)...), value.NewList(slices.Clone(given)...)
	if keywords := j.Fields.GetDict("kwargs"); keywords != nil {
		args.Append(job.Keywords(keywords))
		echoed.Append(keywords)
	}
	publication := value.DictOf("fun", j.Function, "arg", args, "fun_args", echoed, "schedule", j.Name)
	if metadata := j.Fields.GetDict("metadata"); metadata != nil {
		metadata = metadata.Copy()
		metadata.Update(value.DictOf("_TOS", now.Format("-0700"), "_TS", now.Format(time.ANSIC), "_TT", py.Strftime(now.UTC(), "%Y %B %d %a %H %m")))
		publication.Set("metadata", metadata)
	}

	returners := slices.Concat(value.Strings(j.Fields.Get("returner")), shared)
	slices.Sort(returners)
	returners = slices.DeleteFunc(slices.Compact(returners), func(name string) bool { return name == "" })
	if len(returners) > 0 {
		publication.Set("ret", strings.Join(returners, ","))
		for _, option := range []string{"config", "kwargs"} {
			if j.Fields.Has("return_" + option) {
				publication.Set("ret_"+option, j.Fields.Get("return_"+option))
			}
		}
	}
	switch {
	case j.Fields.Has("return_job") && !j.Fields.GetBool("return_job"):
		publication.Set(job.ReturnAs, job.Unsent)
	case len(returners) > 0: // they and the master must know the job by one id
	case j.Fields.GetStr("return_job") == job.Uncached:
		publication.Set(job.ReturnAs, job.Uncached)
	default:
		publication.Set(job.ReturnAs, job.NewJob)
	}
	return publication
}

// startupStates is the chore of startup_states.
type startupStates struct{ *Daemon }

func (startupStates) reload(context.Context) {}

func (startupStates) answer(context.Context, string, *value.Dict) (*value.Dict, error) {
	return nil, errNotMine
}

func (s startupStates) run(ctx context.Context) {
	if !s.Config.Bool("startup_states") {
		return
	}
	function, args := "state.highstate", value.NewList()
	switch s.Config.Str("startup_states") {
	case "sls":
		function, args = "state.sls", value.ListOf(s.Config.Get("sls_list"))
	case "top":
		function, args = "state.top", value.ListOf(s.Config.Get("top_file"))
	}
	if s.Config.Str("master_type") == "disable" && s.Config.Str("file_client") != "local" {
		s.Log.Warn("Skipping startup_states: without a master, file_client must be local")
		return
	}
	s.startOwnJob(ctx, s.lead().MasterName, value.DictOf("fun", function, "arg", args, job.ReturnAs, job.NewJob))
}
