package logging

import (
	"cmp"
	"io"
	"log/slog"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/coreos/go-systemd/v22/journal"

	"pinch/internal/config"
)

// isJournal reports whether systemd has connected console to the journal. Workers inherit that from the daemon.
func isJournal(console io.Writer) bool {
	if console != io.Writer(os.Stderr) {
		return false
	}
	connected, _ := journal.StderrIsJournalStream()
	return connected
}

// useJournal makes the console's handler speak the journal's own protocol instead, which has priorities and fields,
// and keeps a message of several lines whole. The stream gets only what the journal's socket does not take.
func (h *handler) useJournal(cfg *config.Config) {
	if h.layout.pattern == consoleFormat {
		h.layout.pattern = "%(message)s" // the priority says the rest
	}
	h.hidden = ""
	toStream, unit := h.write, sync.OnceValue(ownUnit)
	h.write = func(record slog.Record, line string) error {
		fields := map[string]string{"SYSLOG_IDENTIFIER": cmp.Or(cfg.Str("__cli"), "salt-minion")}
		if id := jobOf(record); id != "" {
			fields["JID"] = id
		}
		// The journal cannot tell the unit of a process that has ended by the time that it reads the message,
		// as a worker often has. "journalctl --unit" looks at this field too.
		if unit() != "" {
			fields["OBJECT_SYSTEMD_UNIT"] = unit()
		}
		if err := journal.Send(strings.TrimSuffix(line, "\n"), priorityOf(record.Level), fields); err != nil {
			return toStream(record, line)
		}
		return nil
	}
}

func ownUnit() string {
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		if name := path.Base(strings.TrimSpace(line)); strings.HasSuffix(name, ".service") {
			return name
		}
	}
	return ""
}

func priorityOf(level slog.Level) journal.Priority {
	switch {
	case level >= LevelCritical:
		return journal.PriCrit
	case level >= slog.LevelError:
		return journal.PriErr
	case level >= slog.LevelWarn:
		return journal.PriWarning
	case level >= slog.LevelInfo:
		return journal.PriInfo
	}
	return journal.PriDebug
}
