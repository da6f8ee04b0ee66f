//go:build unix

package logging

import (
	"fmt"
	"log/slog"
	"log/syslog"
	"net"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

const syslogTimeout = 3 * time.Second

// syslogWriter takes Salt's addresses: file:///dev/log, udp://host:port or tcp://host:port,
// each with an optional facility such as /LOG_DAEMON at the end.
func syslogWriter(target string) (func(slog.Record, string) error, error) {
	parsed, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	socket, facility := parsed.Path, syslog.LOG_USER
	if name, ok := strings.CutPrefix(path.Base(socket), "LOG_"); ok {
		if facility, err = facilityNamed(name); err != nil {
			return nil, err
		}
		socket = path.Dir(socket)
	}
	network, address := parsed.Scheme, parsed.Host
	switch {
	case network == "file":
		network, address = "unixgram", socket
	case network != "udp" && network != "tcp":
		return nil, fmt.Errorf("'%s' is not a path, nor a file://, udp:// or tcp:// address", target)
	case parsed.Port() == "":
		address = net.JoinHostPort(parsed.Hostname(), "514")
	}

	return func(record slog.Record, line string) error {
		return sendToSyslog(network, address, facility|syslog.Priority(priorityOf(record.Level)), line)
	}, nil
}

// sendToSyslog does what log/syslog does, but with a deadline: a server that is down must not stop whoever logs.
func sendToSyslog(network, address string, priority syslog.Priority, line string) error {
	deadline := time.Now().Add(syslogTimeout)
	conn, err := (&net.Dialer{Deadline: deadline}).Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	origin := time.Now().Format(time.Stamp)
	if network != "unixgram" {
		hostname, _ := os.Hostname()
		origin = time.Now().Format(time.RFC3339) + " " + hostname
	}
	_ = conn.SetDeadline(deadline) // it fails only on a closed connection, as the write then does
	_, err = fmt.Fprintf(conn, "<%d>%s salt-minion[%d]: %s", priority, origin, os.Getpid(), line)
	return err
}

func facilityNamed(name string) (syslog.Priority, error) {
	inOrder := strings.Fields("KERN USER MAIL DAEMON AUTH SYSLOG LPR NEWS UUCP CRON AUTHPRIV FTP NTP SECURITY CONSOLE SOLCRON " +
		"LOCAL0 LOCAL1 LOCAL2 LOCAL3 LOCAL4 LOCAL5 LOCAL6 LOCAL7")
	number := slices.Index(inOrder, name)
	if number < 0 {
		return 0, fmt.Errorf("unknown syslog facility LOG_%s", name)
	}
	return syslog.Priority(number << 3), nil
}
