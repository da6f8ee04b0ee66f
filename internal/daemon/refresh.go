package daemon

import (
	"context"
	"os"

	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/version"
)

func (d *Daemon) answer(ctx context.Context, tag string, data value.Value) (*value.Dict, error) {
	if tag == minion.StatusEvent {
		return value.DictOf("pid", os.Getpid(), "version", version.Pinch, "ready", d.ready.Load()), nil
	}
	return nil, d.handleLocalEvent(ctx, tag, data)
}

// handleLocalEvent acts on an event from a worker or from salt-call. As on Salt's bus, others are dropped.
func (d *Daemon) handleLocalEvent(ctx context.Context, tag string, data value.Value) error {
	fields, _ := data.(*value.Dict)
	switch tag {
	case module.RefreshPillarEvent:
		if err := d.refreshGrains(ctx); err != nil {
			return err
		}
		return d.refreshPillar(ctx, fields.GetBool("clean_cache"))
	case module.RefreshGrainsEvent, module.RefreshModulesEvent:
		return d.refreshGrains(ctx)
	case module.FireMasterEvent:
		return d.FireMaster(ctx, fields.GetStr("tag"), fields.Get("data"))
	case module.SetEnvironEvent:
		return setEnviron(fields)
	case module.CancelJobEvent:
		d.workers.cancel(ctx, fields.GetStr("jid"))
	case minion.SpooledEvent:
		d.wakeSpool()
	}
	return nil
}

func (d *Daemon) refreshGrains(ctx context.Context) error {
	d.refreshing.Lock()
	defer d.refreshing.Unlock()
	fresh, err := d.CollectGrains(ctx)
	if err == nil {
		d.grains.Store(fresh)
	}
	return err
}

// refreshPillar keeps the old pillar if there is no new one. It is also how the master learns our grains.
func (d *Daemon) refreshPillar(ctx context.Context, cleanCache bool) error {
	d.refreshing.Lock()
	defer d.refreshing.Unlock()
	env := d.NewEnv(d.grains.Load().DeepCopy(), value.NewDict(), value.NewDict())
	defer env.Python.Close()
	fresh, err := d.CompilePillar(ctx, env, module.PillarRequest{CleanCache: cleanCache})
	if err != nil {
		return err
	}
	for _, problem := range value.Strings(fresh.Get("_errors")) {
		d.Log.Error("Pillar did not render", "error", problem)
	}
	d.pillar.Store(fresh)
	return nil
}

// loadFirstPillar does not give up, since a job that ran with an empty pillar could undo the host's configuration.
func (d *Daemon) loadFirstPillar(ctx context.Context) {
	var pause backoff
	for {
		err := d.refreshPillar(ctx, false)
		if err == nil || ctx.Err() != nil {
			return
		}
		d.Log.Error("Not taking jobs until there is a pillar", "error", err)
		sleep(ctx, pause.next())
	}
}

func (d *Daemon) refreshIfGrainsChanged(ctx context.Context) {
	before := d.grains.Load()
	err := d.refreshGrains(ctx)
	if err == nil && !value.Equal(before, d.grains.Load()) {
		err = d.refreshPillar(ctx, false)
	}
	if err != nil {
		d.Log.Error("Could not refresh the grains", "error", err)
	}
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
