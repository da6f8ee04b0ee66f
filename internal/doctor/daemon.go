package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"

	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
)

// daemonState is what the daemon says of itself.
type daemonState struct {
	module.DaemonStatus
	health *value.Dict
	err    error
}

func (e *exam) askDaemon(ctx context.Context) (state daemonState) {
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	if state.DaemonStatus, state.err = e.Daemon(ctx); state.err == nil {
		state.health, state.err = e.AskDaemon(ctx, minion.HealthEvent, nil)
	}
	return state
}

func serviceAdvice(verb string) string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("Run '%s-Service salt-minion'", map[string]string{"start": "Start", "restart": "Restart"}[verb])
	}
	return fmt.Sprintf("Run 'systemctl %s salt-minion'", verb)
}

func (e *exam) seeLog() string { return "see its log, " + e.Config.Str("log_file") + "." }

func (e *exam) checkDaemon() Report {
	if e.daemon.err != nil {
		return Report{e.explainSilence()}
	}
	health := e.daemon.health
	runs := fmt.Sprintf("Pinch %s runs as process %d", e.daemon.Version, e.daemon.PID)
	report := Report{ok("daemon", runs+", and takes jobs.")}
	switch masters, connected := e.connections(); {
	case masters > 0 && connected == 0:
		report[0] = failed("daemon", runs+", and is not connected to a master.",
			"The checks of each master should say why. If they pass, wait a minute for its next attempt, or "+e.seeLog())
	case !e.daemon.Ready:
		report[0] = failed("daemon", runs+", and takes no jobs until it has a pillar.", "If that lasts, "+e.seeLog())
	}

	if health.Len() > 0 && !e.daemonHasThisConfig() {
		report = append(report, failed("daemon", "It was started with another id or other masters than the config has now.", serviceAdvice("restart")+"."))
	}
	if health.GetBool("blackout") {
		report = append(report, warning("daemon", "It refuses jobs, since minion_blackout is set.",
			"Unset that in the pillar or grains, and run saltutil.refresh_pillar."))
	}
	if health.GetBool("queued") {
		report = append(report, warning("daemon",
			fmt.Sprintf("Jobs wait for process_count_max: %s queued, %s running.", health.GetStr("queued"), health.GetStr("running")),
			"Find the slow ones with saltutil.running, or raise the setting."))
	}
	return report
}

func (e *exam) explainSilence() Finding {
	err := e.daemon.err
	switch pid := e.PythonMinion(e.Config.Str("pidfile")); {
	case errors.Is(err, fs.ErrPermission):
		return failed("daemon", "This user may not ask the daemon how it is.", asRootOr(err, ""))
	case !errors.Is(err, module.ErrNoDaemon):
		return failed("daemon", "The daemon runs, but does not answer.", serviceAdvice("restart")+"; running jobs will go on.")
	case pid != 0:
		return warning("daemon", fmt.Sprintf("The Python minion runs here, as process %d, and Pinch does not.", pid), "Stop it before you start Pinch.")
	case len(e.masters) == 0:
		return warning("daemon", "The daemon is not running. Without a master, only the schedule and beacons need it.", "")
	}
	return failed("daemon", "The daemon is not running.", serviceAdvice("start")+". If it stops again, "+e.seeLog())
}

func (e *exam) connections() (masters, connected int) {
	for _, isUp := range e.daemon.health.GetDict("connected").Fields() {
		masters++
		if value.Truth(isUp) {
			connected++
		}
	}
	return masters, connected
}

func (e *exam) daemonHasThisConfig() bool {
	known := e.daemon.health.GetDict("connected")
	for _, master := range e.masters {
		if !known.Has(master) {
			return false
		}
	}
	return known.Len() == len(e.masters) && e.daemon.health.GetStr("id") == e.Config.Str("id")
}

// checkLink is about the daemon's own connection, where the other checks of a master are about ours.
func (e *exam) checkLink(master string) Finding {
	connected := e.daemon.health.GetDict("connected").Get(master)
	switch _, others := e.connections(); {
	case connected == nil:
		return skipped("link", "No daemon works with this master.")
	case value.Truth(connected):
		return ok("link", "The daemon hears this master's jobs.")
	case others > 0 && e.Config.Str("master_type") != "str":
		return ok("link", "The daemon uses another master, and keeps this one in reserve.")
	}
	return failed("link", "The daemon does not hear this master's jobs.", "If nothing else has failed, "+e.seeLog())
}
