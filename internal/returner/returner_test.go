//go:build linux

package returner

import (
	"bytes"
	"context"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newEnv(settings ...any) (*module.Env, *bytes.Buffer) {
	type lookupArgs struct {
		Key     string      `salt:"key"`
		Default value.Value `salt:"default,default=''"`
	}
	lookup := func(_ context.Context, env *module.Env, a lookupArgs) (value.Value, error) {
		if found := nested.Get(env.Config.Dict(), a.Key, ":"); found != nil {
			return found, nil
		}
		return a.Default, nil
	}
	functions := []module.Provider{{Name: "config", Funcs: func() []module.Func {
		return []module.Func{module.Def("get", lookup), module.Def("option", lookup)}
	}}}
	env, log := module.NewEnv(config.Defaults().With(value.DictOf(append(settings, "id", "m")...)), functions, nil), &bytes.Buffer{}
	env.Log, env.Job = slog.New(slog.NewTextHandler(log, nil)), value.DictOf("jid", "1")
	return env, log
}

func TestSplunk(t *testing.T) {
	const token = "0000-secret"
	bodies := make(chan string, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := r.Header.Get("Authorization"); given != "Splunk "+token || r.URL.Path != "/services/collector/event" {
			http.Error(w, "refused "+given, http.StatusForbidden)
			return
		}
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS()
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))

	for _, c := range []struct {
		token  string
		verify any
		logged string
	}{
		{token, false, ""}, {token, bundle, ""}, {token, true, "certificate"}, {"other-secret", false, "403 Forbidden: refused Splunk [token]"}, {"", false, "needs a token"},
	} {
		env, log := newEnv("return", "splunk", "splunk_http_forwarder", value.DictOf(
			"token", c.token, "indexer", server.Listener.Addr().String(), "index", "main", "sourcetype", "salt", "verify_ssl", c.verify))
		Run(t.Context(), env, value.DictOf("return", true))
		if got := log.String(); !strings.Contains(got, c.logged) || strings.Contains(got, "secret") || (got != "") != (c.logged != "") {
			t.Fatalf("%v logged %q", c, got)
		}
		const want = `^{"time": "\d+", "index": "main", "sourcetype": "salt", "event": {"return": true, "jid": "1", "id": "m"}, "host": ".+"}$`
		if c.logged == "" {
			if got := <-bodies; !regexp.MustCompile(want).MatchString(got) {
				t.Errorf("got %s", got)
			}
		}
	}
	if got := collectorURL("splunk.example"); got != "https://splunk.example:8088/services/collector/event" {
		t.Errorf("got %s", got)
	}
}

func TestAStuckReturnerIsLeftBehind(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	env, log := newEnv("return", "rawfile_json, unknown", "returner_timeout", 0.05)
	env.Job.Set("ret_kwargs", value.DictOf("filename", pipe))
	Run(t.Context(), env, value.NewDict())
	if got := log.String(); !regexp.MustCompile(`(?s)returner_timeout.*'unknown.returner' is not available`).MatchString(got) {
		t.Errorf("logged %s", got)
	}
	_, err := os.ReadFile(pipe) // lets it go
	must(t, err)
}

func TestSyslog(t *testing.T) {
	env, _ := newEnv("syslog", value.DictOf("facility", "LOG_LOCAL3"), "loud.syslog.level", "LOG_ALERT")
	socket := filepath.Join(t.TempDir(), "log")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	defer listener.Close()
	entry, err := newLogEntry(t.Context(), env, value.DictOf("ret_config", "loud"))
	must(t, err)
	must(t, entry.send(t.Context(), socket))
	conn, err := listener.Accept()
	must(t, err)
	defer conn.Close()
	if got, _ := io.ReadAll(conn); !regexp.MustCompile(`^<153>.{15} salt-minion: {"ret_config": "loud"}\x00$`).Match(got) {
		t.Errorf("got %q", got)
	}

	for name, bad := range value.DictOf("level", "LOG_USER", "facility", "LOG_-", "options", []string{"PID"}, "tag", strings.Repeat("x", 33)).Fields() {
		if _, err := newLogEntry(t.Context(), env, value.DictOf("ret_kwargs", value.DictOf(name, bad))); err == nil {
			t.Errorf("%s: %s was accepted", name, value.Repr(bad))
		}
	}
}
