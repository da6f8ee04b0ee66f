package logging

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/value"
)

func TestConsoleAndFileHaveTheirOwnLevelAndFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log", "minion")
	var console strings.Builder
	log, err := New(config.FromDict(value.DictOf("log_file", path, "log_level", "error", "log_level_logfile", "info")), &console)
	if err != nil {
		t.Fatal(err)
	}
	log.Error("rotated away")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	log.With("jid", 7).Info("hello", "who", "a b")
	log.Debug("hidden")

	if got := console.String(); got != "[ERROR   ] rotated away\n" {
		t.Errorf("console: %q", got)
	}
	content, _ := os.ReadFile(path)
	const want = `^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} \[pinch.logging    :\d+ *\]\[INFO    \]\[\d+\] hello who="a b" jid=7\n$`
	if !regexp.MustCompile(want).Match(content) {
		t.Errorf("file: %q", content)
	}
}

func TestAJobsLinesNameItOnce(t *testing.T) {
	for role, want := range map[string]string{"salt-minion": "[JID: 7]a jid=7\n[JID: 7]b jid=7\n", "salt-call": "a\n[JID: 7]b jid=7\n"} {
		var console strings.Builder
		log, err := New(config.FromDict(value.DictOf("__cli", role, "log_fmt_console", "%(jid)s%(message)s")), &console)
		if err != nil {
			t.Fatal(err)
		}
		log.With("jid", 7).Error("a")
		log.With("jid", 7).Error("b", "jid", 7)
		if console.String() != want {
			t.Errorf("%s: %q", role, &console)
		}
	}
}
