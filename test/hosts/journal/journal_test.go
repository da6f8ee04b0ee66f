//go:build linux && hosts

// Package journal_test checks what the packaged unit's daemon and its workers leave in a real journal.
package journal_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"pinch/test/internal/lab"
	"pinch/test/internal/testhost"
	"pinch/test/internal/tools"
)

// setUp schedules a job that logs two lines in one message, and needs no master.
const setUp = `
ln -s /mnt/pinch /usr/bin/salt-minion
cp /media/salt-minion.service /etc/systemd/system
mkdir -p /etc/salt
cat >/etc/salt/minion <<'END'
id: journal
master: 127.0.0.1
master_type: disable
file_client: local
log_level: info
schedule:
  speak: {function: log.error, args: ["first\nsecond"], seconds: 3600, run_on_start: true}
END
systemctl daemon-reload
systemctl start salt-minion
`

type entry struct {
	Message   string `json:"MESSAGE"`
	Priority  string `json:"PRIORITY"`
	JID       string `json:"JID"`
	Name      string `json:"SYSLOG_IDENTIFIER"`
	PID       string `json:"_PID"`
	Transport string `json:"_TRANSPORT"`
}

func TestTheDaemonAndItsWorkersLogToTheJournal(t *testing.T) {
	testhost.Require(t)
	h := testhost.Boot(t, testhost.Options{Mounts: []testhost.Mount{
		{Source: tools.StaticPinch(t), Target: "/mnt"}, {Source: filepath.Join(tools.Top(t), "packaging"), Target: "/media"},
	}})
	h.Run(t, setUp)
	var journal string
	t.Cleanup(func() { t.Logf("the journal:\n%s", journal) })
	lab.Eventually(t, "the job's line", func() bool {
		journal = h.Run(t, "journalctl --unit salt-minion --output json")
		file, _ := h.Try(t, "cat /var/log/salt/minion")
		return strings.Contains(journal, "second") && strings.Contains(file, "second")
	})

	var starts, spoken []entry
	for line := range strings.Lines(journal) {
		var e entry
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		switch {
		case e.Transport == "stdout":
			t.Errorf("this came through the stream: %s", e.Message)
		case strings.HasPrefix(e.Message, "Starting Pinch version"):
			starts = append(starts, e)
		case strings.HasPrefix(e.Message, "first\nsecond"):
			spoken = append(spoken, e)
		}
	}
	if len(starts) != 1 || len(spoken) != 1 {
		t.Fatal("want each line once")
	}
	if e := starts[0]; e.Priority != "6" || e.JID != "" || e.Name != "salt-minion" {
		t.Errorf("the daemon's line: %+v", e)
	}
	e := spoken[0]
	if e.Priority != "3" || len(e.JID) < 20 || e.Name != "salt-minion" || e.PID == starts[0].PID {
		t.Errorf("the worker's line: %+v", e)
	}
	h.Run(t, "grep -qx 'second jid="+e.JID+"' /var/log/salt/minion")
}
