// Package doctor finds out why a minion does not respond, and says what to do about it. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"pinch/internal/config"
	"pinch/internal/daemon"
	"pinch/internal/logging"
	"pinch/internal/minion"
)

// Options say which minion to examine.
type Options struct {
	ConfigDir string
	// Timeout bounds each step that waits for another process.
	Timeout time.Duration
	// PythonMinion returns the process in a pid file if that is a Python minion, or else 0.
	PythonMinion func(pidFile string) int
}

// exam is one look at a minion whose config could be read.
type exam struct {
	Options
	*minion.Minion
	masters []string
	daemon  daemonState
}

// Examine makes every check that it can.
func Examine(ctx context.Context, opts Options) Report {
	cfg, err := config.Inspect(opts.ConfigDir)
	if err != nil {
		return Report{failed("config", err.Error(), asRootOr(err, "Mend that file, and then restart the minion."))}
	}
	e := &exam{Options: opts, Minion: &minion.Minion{Config: cfg, Log: slog.New(slog.DiscardHandler)}, masters: daemon.Masters(cfg)}
	e.daemon = e.askDaemon(ctx)

	ofMasters := make([]Report, len(e.masters))
	var all sync.WaitGroup
	for i, master := range e.masters {
		all.Go(func() { ofMasters[i] = e.checkMaster(ctx, master) })
	}
	ofHost := slices.Concat(e.checkConfig(), e.checkDaemon(), Report{e.checkClock(), e.checkDisk(), e.checkSpool()})
	all.Wait()
	return append(ofHost, slices.Concat(ofMasters...)...)
}

func (e *exam) checkConfig() Report {
	const restart = "Change the setting, and then restart the minion."
	var report Report
	warnings, refusals := e.Config.Check()
	if refusals != nil {
		for refusal := range strings.Lines(refusals.Error()) {
			report = append(report, failed("config", strings.TrimSpace(refusal), restart))
		}
	}
	if _, err := logging.New(e.Config, io.Discard); err != nil {
		report = append(report, failed("config", err.Error(), restart))
	}
	switch {
	case len(e.masters) > 0:
	case e.Config.Masterless():
		report = append(report, warning("config", "This minion is masterless, so no master can send it a job.",
			"If it should have one, see master_type, file_client and use_master_when_local."))
	default:
		report = append(report, failed("config", "The setting 'master' names none.", restart))
	}
	if report.Healthy() {
		report = slices.Insert(report, 0, ok("config", fmt.Sprintf("The config in %s gives the id %s.", e.Config.Str("config_dir"), e.Config.Str("id"))))
	}
	for _, text := range warnings {
		report = append(report, warning("config", text, ""))
	}
	return report
}
