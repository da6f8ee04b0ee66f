// Package minion puts together what the daemon, its workers and salt-call have in common.
package minion

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"pinch/executors"
	"pinch/internal/config"
	"pinch/internal/control"
	"pinch/internal/fileclient"
	"pinch/internal/job"
	"pinch/internal/module"
	"pinch/internal/pybridge"
	"pinch/internal/value"
	"pinch/states"
)

// refreshTimeout is how long a job waits for the daemon to catch up with a change that it made.
const refreshTimeout = 30 * time.Second

// statusTimeout keeps a new daemon that hangs from holding up the rollback of its upgrade.
const statusTimeout = 10 * time.Second

// Master is the signed-in link to a master.
type Master interface {
	module.Master
	Pillar(ctx context.Context, fields *value.Dict) (*value.Dict, error)
}

// Minion is one process's view of the minion. It is a module.Minion.
type Minion struct {
	Config *config.Config
	Log    *slog.Logger
	Master Master // nil without one
	// MasterName is the entry of the "master" setting that Master leads to.
	MasterName string
}

// NewEnv returns the environment for one job.
func (m *Minion) NewEnv(grains, pillar, publication *value.Dict) *module.Env {
	grains = m.Grains(grains)
	// As in Salt, templates and config.get find all grains among the settings too.
	env := module.NewEnv(m.Config.With(value.DictOf("grains", grains)), executors.Table(), states.Table())
	env.Grains, env.Pillar, env.Job = grains, pillar, publication
	env.Minion, env.Master, env.Log = m, m.Master, m.Log
	env.Python = pybridge.New(env.Config)
	if m.Master == nil || m.Config.Str("file_client") == "local" {
		env.Files = fileclient.NewLocal(m.Config.Dict().GetDict("file_roots"), m.Config)
	} else {
		env.Files = fileclient.NewRemote(m.Master, m.Config)
	}
	return env
}

// Records returns the records of this minion's jobs.
func (m *Minion) Records() job.Records {
	return job.Records{Dir: filepath.Join(m.Config.StateDir(), "jobs")}
}

// Jobs describes the jobs that are running or queued on this host.
func (m *Minion) Jobs() ([]*value.Dict, error) {
	records, err := m.Records().All()
	if err != nil {
		m.Log.Warn("Could not read every job record", "error", err)
	}
	var jobs []*value.Dict
	for _, record := range records {
		if record.Process.Alive() {
			jobs = append(jobs, record.Describe())
		}
	}
	return jobs, nil
}

// FireMaster puts an event on the master's bus.
func (m *Minion) FireMaster(ctx context.Context, tag string, data value.Value) error {
	if m.Master == nil {
		return errors.New("this minion has no master to send events to")
	}
	_, err := m.Master.Request(ctx, "_minion_event", EventFields(tag, data))
	return err
}

// EventFields returns the fields of the _minion_event request for one event.
func EventFields(tag string, data value.Value) *value.Dict {
	if !value.Truth(data) {
		data = value.NewDict()
	}
	return value.DictOf("pretag", nil, "data", data, "tag", tag)
}

// FireLocal hands an event to this host's daemon, and waits until it has acted on it.
func (m *Minion) FireLocal(ctx context.Context, tag string, data value.Value) error {
	_, err := m.AskDaemon(ctx, tag, data)
	return err
}

// AskDaemon is FireLocal for an event that has an answer.
func (m *Minion) AskDaemon(ctx context.Context, tag string, data value.Value) (*value.Dict, error) {
	return control.Fire(ctx, m.Config.RunDir(), tag, data)
}

// StatusEvent asks the daemon for its status. An upgrade relies on the next release answering it in the same way.
const StatusEvent = "pinch/status"

// Daemon asks this host's daemon how it is.
func (m *Minion) Daemon(ctx context.Context) (module.DaemonStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	answer, err := m.AskDaemon(ctx, StatusEvent, nil)
	pid, _ := value.AsInt(answer.Get("pid"))
	return module.DaemonStatus{PID: int(pid), Version: answer.GetStr("version"), Ready: answer.GetBool("ready")}, err
}

// RefreshGrains collects the grains again, for this job and in the daemon.
func (m *Minion) RefreshGrains(ctx context.Context, env *module.Env) error {
	fresh, err := m.CollectGrains(ctx)
	if err != nil {
		return err
	}
	*env.Grains = *m.Grains(fresh)
	m.tellDaemon(ctx, module.RefreshGrainsEvent)
	return nil
}

// RefreshPillar compiles the pillar again, for this job and in the daemon.
func (m *Minion) RefreshPillar(ctx context.Context, env *module.Env) error {
	fresh, err := m.CompilePillar(ctx, env, module.PillarRequest{})
	if err != nil {
		return err
	}
	*env.Pillar = *fresh
	m.tellDaemon(ctx, module.RefreshPillarEvent)
	return nil
}

// tellDaemon cannot fail the job, which has done its own part.
func (m *Minion) tellDaemon(ctx context.Context, tag string) {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	err := m.FireLocal(ctx, tag, value.NewDict())
	if err != nil && !errors.Is(err, module.ErrNoDaemon) && !errors.Is(err, context.Canceled) {
		m.Log.Warn("The daemon did not act on an event", "event", tag, "error", err)
	}
}
