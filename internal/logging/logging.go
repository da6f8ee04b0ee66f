// Package logging writes log/slog records where Salt's settings say, in Salt's format.
package logging

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/config"
)

// Salt's levels that slog lacks.
const (
	levelGarbage  = slog.LevelDebug - 8
	levelTrace    = slog.LevelDebug - 4
	levelProfile  = slog.LevelDebug + 2
	LevelCritical = slog.LevelError + 4
	levelQuiet    = slog.Level(math.MaxInt32)
)

type namedLevel struct {
	name  string
	level slog.Level
}

var levels = []namedLevel{
	{"quiet", levelQuiet},
	{"critical", LevelCritical},
	{"error", slog.LevelError},
	{"warning", slog.LevelWarn},
	{"warn", slog.LevelWarn},
	{"info", slog.LevelInfo},
	{"profile", levelProfile},
	{"debug", slog.LevelDebug},
	{"trace", levelTrace},
	{"garbage", levelGarbage},
	{"all", levelGarbage},
}

// ParseLevel reads one of Salt's level names.
func ParseLevel(name string) (slog.Level, error) {
	var known []string
	for _, l := range levels {
		if strings.EqualFold(l.name, name) {
			return l.level, nil
		}
		known = append(known, l.name)
	}
	return 0, fmt.Errorf("unknown log level '%s': choose from %s", name, strings.Join(known, ", "))
}

func levelName(level slog.Level) string {
	for _, l := range levels {
		if level >= l.level {
			return strings.ToUpper(l.name)
		}
	}
	return "GARBAGE"
}

// New returns a logger that writes to console, or to the journal if that is where console leads, and
// to the log file or syslog address in log_file.
func New(cfg *config.Config, console io.Writer) (*slog.Logger, error) {
	consoleLevel, err := ParseLevel(cmp.Or(cfg.Str("log_level"), "warning"))
	if err != nil {
		return nil, fmt.Errorf("log_level: %w", err)
	}
	fileLevel := consoleLevel
	if name := cfg.Str("log_level_logfile"); name != "" {
		if fileLevel, err = ParseLevel(name); err != nil {
			return nil, fmt.Errorf("log_level_logfile: %w", err)
		}
	}

	toConsole := &handler{
		level:  consoleLevel,
		layout: layout{cmp.Or(cfg.Str("log_fmt_console"), consoleFormat), cmp.Or(cfg.Str("log_datefmt"), "%H:%M:%S"), cfg.Str("id")},
		write: func(_ slog.Record, line string) error {
			_, err := io.WriteString(console, line)
			return err
		},
	}
	if cfg.Str("__cli") == "salt-call" {
		toConsole.hidden = jobKey // whoever reads along knows which job it is
	}
	if isJournal(console) {
		toConsole.useJournal(cfg)
	}
	toFile := &handler{
		level:  fileLevel,
		layout: layout{cmp.Or(cfg.Str("log_fmt_logfile"), fileFormat), cmp.Or(cfg.Str("log_datefmt_logfile"), "%Y-%m-%d %H:%M:%S"), cfg.Str("id")},
	}
	switch target := cfg.Str("log_file"); {
	case target == "":
		return slog.New(toConsole), nil
	case strings.Contains(target, "://"):
		if toFile.write, err = syslogWriter(target); err != nil {
			return nil, fmt.Errorf("log_file: %w", err)
		}
	default:
		toFile.write = func(_ slog.Record, line string) error { return appendLine(target, line) }
	}
	return slog.New(slog.NewMultiHandler(toConsole, toFile)), nil
}

// appendLine opens the file for each line, so that rotating it needs no signal and a quiet process holds nothing open.
func appendLine(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(line)
	return err
}

// jobKey is the attribute that ties a line to a job.
const jobKey = "jid"

func jobOf(record slog.Record) string {
	for attr := range record.Attrs {
		if attr.Key == jobKey {
			return attr.Value.String()
		}
	}
	return ""
}

type handler struct {
	level  slog.Level
	layout layout
	write  func(record slog.Record, line string) error
	attrs  []slog.Attr
	hidden string // the key of one of attrs to leave out
}

func (h *handler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h *handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	with := *h
	with.attrs = slices.Concat(h.attrs, attrs)
	return &with
}

func (h *handler) WithGroup(string) slog.Handler { return h }

func (h *handler) Handle(_ context.Context, record slog.Record) error {
	record = record.Clone()
	for _, attr := range h.attrs {
		if attr.Key != h.hidden && (attr.Key != jobKey || jobOf(record) == "") {
			record.AddAttrs(attr)
		}
	}
	return h.write(record, h.layout.format(record)+"\n")
}
