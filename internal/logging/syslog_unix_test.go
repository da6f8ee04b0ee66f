//go:build unix

package logging

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinch/internal/config"
	"pinch/internal/value"
)

func TestALogFileMayBeASyslogAddress(t *testing.T) {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	log, err := New(config.FromDict(value.DictOf("log_file", "udp://"+server.LocalAddr().String()+"/LOG_LOCAL0")), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	log.Error("hello")

	_ = server.SetDeadline(time.Now().Add(time.Minute))
	packet := make([]byte, 1000)
	n, _, err := server.ReadFrom(packet)
	if got := string(packet[:n]); err != nil || !strings.HasPrefix(got, "<131>") || !strings.HasSuffix(got, "hello\n") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestASyslogThatNeverReadsDoesNotHangTheLog(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "s")
	server, err := net.ListenPacket("unixgram", path)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	for err == nil {
		err = sendToSyslog("unixgram", path, 0, "hello\n")
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error(err)
	}
}
