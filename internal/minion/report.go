package minion

import (
	"context"
	"errors"
	"time"

	"pinch/internal/metrics"
	"pinch/internal/module"
)

// reportTimeout keeps a daemon that hangs from holding up a process whose job is over.
const reportTimeout = 5 * time.Second

// HealthEvent asks the daemon what "pinch doctor" wants to know beyond its status.
const HealthEvent = "pinch/health"

// Report tells the daemon's metrics, if there are any, of the job that ran in env.
func (m *Minion) Report(ctx context.Context, env *module.Env) {
	if !metrics.Enabled(m.Config) {
		return
	}
	report := metrics.ReportOf(env)
	if err := report.StateRun.Save(m.Config); err != nil {
		env.Log.Warn("Could not keep the state run's figures for the next daemon", "error", err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	if err := m.FireLocal(ctx, metrics.ReportEvent, report.Fields()); err != nil && !errors.Is(err, module.ErrNoDaemon) {
		env.Log.Warn("The daemon's metrics lack this job", "error", err)
	}
}
