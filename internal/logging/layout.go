package logging

import (
	"fmt"
	"log/slog"
	"os"
	"path"
	"strings"

	"pinch/internal/py"
)

const (
	consoleFormat = "[%(levelname)-8s] %(message)s"
	fileFormat    = "%(asctime)s,%(msecs)03d [%(name)-17s:%(lineno)-4d][%(levelname)-8s][%(process)d] %(message)s"
)

// layout is a format of Python's logging module, as in log_fmt_logfile.
type layout struct{ pattern, datePattern, minionID string }

func (l layout) format(record slog.Record) string {
	var line strings.Builder
	rest := l.pattern
	for {
		before, after, found := strings.Cut(rest, "%(")
		line.WriteString(before)
		name, after, closed := strings.Cut(after, ")")
		verb := strings.IndexAny(after, "sdfr")
		if !found || !closed || verb < 0 {
			return line.String()
		}
		fmt.Fprintf(&line, "%"+after[:verb]+"v", l.field(record, name))
		rest = after[verb+1:]
	}
}

func (l layout) field(record slog.Record, name string) any {
	switch name {
	case "message", "colormsg":
		return messageOf(record)
	case "asctime":
		return py.Strftime(record.Time, l.datePattern)
	case "msecs":
		return record.Time.Nanosecond() / 1e6
	case "levelname":
		return levelName(record.Level)
	case "bracketlevel", "colorlevel":
		return fmt.Sprintf("[%-8s]", levelName(record.Level))
	case "name", "module":
		return packageOf(record)
	case "bracketname", "colorname":
		return fmt.Sprintf("[%-17s]", packageOf(record))
	case "lineno":
		if source := record.Source(); source != nil {
			return source.Line
		}
	case "process":
		return os.Getpid()
	case "bracketprocess", "colorprocess":
		return fmt.Sprintf("[%5d]", os.Getpid())
	case jobKey:
		if id := jobOf(record); id != "" {
			return "[JID: " + id + "]"
		}
	case "minion_id":
		return "[" + l.minionID + "]"
	}
	return ""
}

func packageOf(record slog.Record) string {
	source := record.Source()
	if source == nil {
		return "pinch"
	}
	return "pinch." + path.Base(path.Dir(source.File))
}

func messageOf(record slog.Record) string {
	message := record.Message
	for attr := range record.Attrs {
		text := attr.Value.Resolve().String()
		if text == "" || strings.ContainsAny(text, " \"\n") {
			text = fmt.Sprintf("%q", text)
		}
		message += " " + attr.Key + "=" + text
	}
	return message
}
