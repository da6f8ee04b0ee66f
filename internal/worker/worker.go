// Package worker runs one job in a process of its own, so that the job outlives the daemon, can be killed,
// cannot crash the daemon, and gives its memory back.
package worker

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"pinch/internal/config"
	"pinch/internal/job"
	"pinch/internal/logging"
	"pinch/internal/minion"
	"pinch/internal/msgpack"
	"pinch/internal/value"
	"pinch/transport"
)

const (
	// slowMaster is how long a return may live only in memory, where a kill would lose it.
	slowMaster = time.Second
	retryPause = 5 * time.Second
)

// Order is all that a worker needs. It travels on the worker's standard input, since it holds secrets.
type Order struct {
	Record                  job.Record
	Config                  *config.Config
	Grains, Pillar, Session *value.Dict
}

func (o Order) write(output io.Writer) error {
	return msgpack.Write(output, value.DictOf(
		"config", o.Config.Dict(), "grains", o.Grains, "pillar", o.Pillar, "session", o.Session, "record", o.Record.Fields(),
	))
}

func readOrder(input io.Reader) (Order, error) {
	// A large pillar would set off several collections, which find little to free.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	packed, err := io.ReadAll(input)
	if err != nil {
		return Order{}, err
	}
	fields, err := msgpack.UnmarshalDict(packed)
	if err != nil {
		return Order{}, err
	}
	return Order{
		Config: config.FromDict(fields.GetDict("config")),
		Grains: fields.GetDict("grains"), Pillar: fields.GetDict("pillar"),
		Session: fields.GetDict("session"), Record: job.RecordFrom(fields.GetDict("record")),
	}, nil
}

// Main is the worker's process. It succeeds only once the master or the spool has the return.
func Main(ctx context.Context) error {
	prepareProcess()
	order, err := readOrder(os.Stdin)
	if err != nil {
		return fmt.Errorf("a worker must be given its job by the daemon: %w", err)
	}
	cfg, id := order.Config, order.Record.ID()
	log, err := logging.New(cfg, os.Stderr)
	if err != nil {
		return err
	}
	log = log.With("jid", id)
	m := &minion.Minion{Config: cfg, Log: log, MasterName: order.Record.Master}
	if m.MasterName != "" {
		client, err := transport.NewClient(cfg, transport.Options{Master: m.MasterName, Grains: order.Grains, Session: order.Session, Log: log})
		if err != nil {
			return err
		}
		defer client.Close()
		m.Master = client
	}

	env := m.NewEnv(order.Grains, order.Pillar, order.Record.Publication)
	if order.Record.Return.Len() > 0 { // the daemon has answered this job itself
		runReturners(ctx, env, order.Record.Return)
		return nil
	}
	whole := job.Run(ctx, env)
	load := m.Sendable(whole)
	env.Python.Close()
	if m.Master != nil {
		if err := deliver(ctx, m, order.Record, load); err != nil {
			return err
		}
	}
	if err := m.Records().Remove(id); err != nil {
		log.Warn("Could not remove the job's record", "error", err)
	}
	m.Report(ctx, env)
	runReturners(ctx, env, whole)
	return nil
}

// deliver holds on to the return while the master is away and the disk is full too.
func deliver(ctx context.Context, m *minion.Minion, record job.Record, load *value.Dict) error {
	delivered := make(chan error, 1)
	go func() {
		maxAge, start := m.Spool().MaxAge, time.Now()
		err := m.Deliver(ctx, load)
		if err != nil {
			m.Log.Error("Could neither send the return nor store it, and will keep trying", "error", err)
		}
		for err != nil && (maxAge <= 0 || time.Since(start) < maxAge) {
			time.Sleep(retryPause)
			err = m.Deliver(ctx, load)
		}
		delivered <- err
	}()

	select {
	case err := <-delivered:
		return err
	case <-time.After(slowMaster):
		record.Return = load
		if err := m.Records().Save(record); err != nil {
			m.Log.Warn("Could not store the return while the master is slow", "error", err)
		}
		return <-delivered
	}
}
