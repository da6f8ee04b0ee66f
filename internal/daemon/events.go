package daemon

import (
	"context"
	"os"

	"pinch/internal/metrics"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/version"
	"pinch/internal/worker"
)

// answer acts on an event from a worker or from salt-call.
func (d *Daemon) answer(ctx context.Context, tag string, data value.Value) (*value.Dict, error) {
	fields, _ := data.(*value.Dict)
	switch tag {
	case minion.StatusEvent:
		return value.DictOf("pid", os.Getpid(), "version", version.Pinch, "ready", d.hasPillar()), nil
	case minion.HealthEvent:
		return d.health(), nil
	case metrics.ReportEvent:
		d.metrics.Add(metrics.ReportFrom(fields))
		return nil, nil
	case module.RefreshPillarEvent:
		defer d.reloadChores(ctx)
		if err := d.refreshGrains(ctx); err != nil {
			return nil, err
		}
		return nil, d.refreshPillars(ctx, fields.GetBool("clean_cache"))
	case module.RefreshGrainsEvent, module.RefreshModulesEvent:
		defer d.reloadChores(ctx)
		return nil, d.refreshGrains(ctx)
	case module.FireMasterEvent:
		return nil, d.fireMasters(ctx, minion.EventFields(fields.GetStr("tag"), fields.Get("data")))
	case module.SetEnvironEvent:
		return nil, setEnviron(fields)
	case module.CancelJobEvent:
		d.workers.cancel(ctx, fields.GetStr("jid"))
		return nil, nil
	case worker.ReleaseEvent:
		d.workers.release(ctx, fields.GetStr("jid"))
		return nil, nil
	case minion.SpooledEvent:
		for _, l := range d.links {
			l.wakeSpool()
		}
		return nil, nil
	}
	return d.askChores(ctx, tag, fields)
}

// setEnviron changes the environment that later workers inherit, for environ.setenv with update_minion.
func setEnviron(fields *value.Dict) error {
	if fields.GetBool("clear_all") {
		os.Clearenv()
	}
	for name, v := range fields.GetDict("environ").Fields() {
		var err error
		switch {
		case v != value.Value(value.False):
			err = os.Setenv(name, value.String(v))
		case fields.GetBool("false_unsets"):
			err = os.Unsetenv(name)
		default:
			err = os.Setenv(name, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// health answers the doctor, with or without metrics.
func (d *Daemon) health() *value.Dict {
	s, connected := d.status(), value.NewDict()
	for _, master := range s.Masters {
		connected.Set(master.Name, master.Connected)
	}
	return value.DictOf("id", d.Config.Str("id"), "connected", connected, "running", s.Running, "queued", s.Queued,
		"blackout", d.currentPillar().GetBool("minion_blackout") || d.currentGrains().GetBool("minion_blackout"))
}
