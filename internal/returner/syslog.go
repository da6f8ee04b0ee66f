package returner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"pinch/internal/module"
	"pinch/internal/value"
)

const longestTag = 32

// toSyslog sends the return to the host's syslog as JSON. The package log/syslog has no deadlines, and always adds
// the pid.
func toSyslog(ctx context.Context, env *module.Env, ret *value.Dict) error {
	entry, err := newLogEntry(ctx, env, ret)
	if err != nil {
		return err
	}
	return entry.send(ctx, "/dev/log")
}

type logEntry struct {
	priority int
	text     string // with the tag
	echo     bool   // to standard error too
}

func newLogEntry(ctx context.Context, env *module.Env, ret *value.Dict) (logEntry, error) {
	get := func(name string) value.Value { return option(ctx, env, ret, "syslog", name) }
	level, badLevel := levelNamed(textOr(get("level"), "LOG_INFO"))
	facility, badFacility := facilityNamed(textOr(get("facility"), "LOG_USER"))
	tag, badTag := tagFrom(env, get("tag"))
	message, badMessage := toJSON(ret)
	entry := logEntry{priority: facility<<3 | level}
	options := value.Strings(get("options"))
	for _, name := range options {
		switch name {
		case "LOG_PID", "LOG_PERROR", "LOG_CONS", "LOG_NDELAY", "LOG_ODELAY", "LOG_NOWAIT":
		default:
			return entry, fmt.Errorf("%s is not a valid syslog option", name)
		}
	}
	if slices.Contains(options, "LOG_PID") {
		tag = fmt.Sprintf("%s[%d]", tag, os.Getpid())
	}
	entry.text, entry.echo = tag+": "+message, slices.Contains(options, "LOG_PERROR")
	return entry, cmp.Or(badLevel, badFacility, badTag, badMessage)
}

func tagFrom(env *module.Env, given value.Value) (string, error) {
	tag, isText := given.(value.Str)
	switch {
	case given == nil && env.Config.Bool("caller"):
		return "salt-call", nil
	case given == nil:
		return "salt-minion", nil
	case !isText:
		return "", errors.New("tag must be a string")
	case utf8.RuneCountInString(string(tag)) > longestTag:
		return "", fmt.Errorf("tag size is limited to %d characters", longestTag)
	}
	return string(tag), nil
}

func levelNamed(name string) (int, error) {
	return numberOf(name, "level", "EMERG ALERT CRIT ERR WARNING NOTICE INFO DEBUG")
}

func facilityNamed(name string) (int, error) {
	return numberOf(name, "facility",
		"KERN USER MAIL DAEMON AUTH SYSLOG LPR NEWS UUCP CRON AUTHPRIV FTP - - - - LOCAL0 LOCAL1 LOCAL2 LOCAL3 LOCAL4 LOCAL5 LOCAL6 LOCAL7")
}

// numberOf returns the place of a name such as LOG_INFO among the words, where a dash stands for an unused number.
func numberOf(name, what, words string) (int, error) {
	word, hasPrefix := strings.CutPrefix(name, "LOG_")
	number := slices.Index(strings.Fields(words), word)
	if !hasPrefix || number < 0 || word == "-" {
		return 0, fmt.Errorf("%s is not a valid syslog %s", name, what)
	}
	return number, nil
}

func (e logEntry) send(ctx context.Context, socket string) error {
	if e.echo {
		fmt.Fprintln(os.Stderr, e.text)
	}
	if e.priority>>3 == 0 {
		e.priority |= 1 << 3 // only the kernel may log as the kernel, so the C library makes this LOG_USER
	}
	packet := fmt.Sprintf("<%d>%s %s", e.priority, time.Now().Format(time.Stamp), e.text)
	var dialer net.Dialer
	conn, err := dialer.DialContext(ctx, "unixgram", socket)
	if errors.Is(err, syscall.EPROTOTYPE) {
		packet += "\x00"
		conn, err = dialer.DialContext(ctx, "unix", socket)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err = conn.Write([]byte(packet)); errors.Is(err, syscall.EMSGSIZE) {
		return fmt.Errorf("a return of %d bytes is too long for %s", len(packet), socket)
	}
	return err
}
