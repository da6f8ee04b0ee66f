package pybridge

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
)

// lines is a writer that hands on each whole line.
type lines struct {
	handle  func(line string)
	pending bytes.Buffer
}

func (l *lines) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		l.pending.Write(part)
		if part[len(part)-1] == '\n' {
			l.handle(strings.TrimRight(l.pending.String(), "\r\n"))
			l.pending.Reset()
		}
	}
	return len(data), nil
}

// printLog logs what Python prints. The last line, which may explain a crash, can be read once the child has ended.
type printLog struct {
	log  *slog.Logger
	last string
}

func (p *printLog) add(line string) {
	const kept = 500
	if line != "" {
		p.log.Info("Python printed", "text", line)
		p.last = strings.ToValidUTF8(line[:min(len(line), kept)], "?")
	}
}

// slogLevel maps Python's DEBUG to ERROR (10 to 40) onto slog's (-4 to 8), and the rest in proportion.
func slogLevel(python int64) slog.Level { return slog.Level((python - 20) * 4 / 10) }

// lowestLevel returns the lowest of Python's levels that log would show.
func lowestLevel(ctx context.Context, log *slog.Logger) int64 {
	const critical = 50
	level := int64(1)
	for level < critical && !log.Enabled(ctx, slogLevel(level)) {
		level++
	}
	return level
}
