package logging

import (
	"errors"
	"log/slog"
)

func syslogWriter(string) (func(slog.Record, string) error, error) {
	return nil, errors.New("logging to syslog is not supported on Windows")
}
