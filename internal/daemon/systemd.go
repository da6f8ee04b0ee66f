package daemon

import (
	"context"
	"net"
	"os"
	"strconv"
	"time"
)

// supervisor is systemd's notification socket, if the daemon runs under Type=notify.
type supervisor struct {
	socket   string
	watchdog time.Duration
}

// takeSupervisor removes systemd's variables, so that no job inherits them. That is also why go-systemd,
// which reads them anew for each message, is of no use here.
func takeSupervisor() supervisor {
	micros, _ := strconv.Atoi(os.Getenv("WATCHDOG_USEC"))
	s := supervisor{os.Getenv("NOTIFY_SOCKET"), time.Duration(micros) * time.Microsecond}
	for _, name := range []string{"NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"} {
		_ = os.Unsetenv(name)
	}
	return s
}

// run reports readiness before signing in, since a key may stay pending for days.
func (s supervisor) run(ctx context.Context, probe func()) {
	if s.socket == "" {
		return
	}
	s.notify("READY=1")
	every(ctx, s.watchdog/3, func() {
		probe()
		s.notify("WATCHDOG=1")
	})
}

// notify drops errors: systemd's own timeouts deal with a message that does not arrive.
func (s supervisor) notify(state string) {
	if conn, err := net.Dial("unixgram", s.socket); err == nil {
		_, _ = conn.Write([]byte(state))
		conn.Close()
	}
}
