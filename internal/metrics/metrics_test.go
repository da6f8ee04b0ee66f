package metrics

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

func serve(t *testing.T, status Status) (r *Registry, address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r = NewRegistry(func() Status { return status })
	go func() { _ = r.Serve(t.Context(), listener, slog.New(slog.DiscardHandler)) }()
	return r, listener.Addr().String()
}

func get(t *testing.T, address, path string) string {
	t.Helper()
	response, err := http.Get("http://" + address + path)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d\n%s", response.StatusCode, body)
}

func wantLines(t *testing.T, page string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(page, "\n"+line+"\n") {
			t.Errorf("no line %s", line)
		}
	}
}

func newEnv(t *testing.T, address string) *module.Env {
	return module.NewEnv(config.FromDict(value.DictOf("metrics_address", address, "cachedir", t.TempDir())), nil, nil)
}

func TestAJobsNotesReachTheScrape(t *testing.T) {
	env := newEnv(t, "127.0.0.1:0")
	NoteJob(env, Job{"state.apply", Failure, 2 * time.Second})
	NoteJob(env, Job{"cmd.run", Refused, 0})
	module.CountFallback(env, "state", "lvm.lv_present")
	module.CountFallback(env.Clone(), "state", "lvm.lv_present")
	NoteStateRun(env, time.Now(), value.DictOf(
		"a", value.DictOf("result", false), "b", value.DictOf("result", false),
		"c", value.DictOf("result", true, "changes", value.DictOf("x", 1)), "d", value.DictOf("result", true),
	))
	packed, _ := msgpack.Marshal(ReportOf(env).Fields())
	fields, _ := msgpack.UnmarshalDict(packed)

	r, address := serve(t, Status{Masters: []Master{{"a", true, 3}, {"b", false, 0}}, Queued: 4, SpoolReturns: 5})
	r.Add(ReportFrom(fields))
	r.Add(ReportFrom(nil))
	page := get(t, address, "/metrics")
	wantLines(t, page,
		`pinch_jobs_total{function="state.apply",outcome="failure"} 1`, `pinch_jobs_total{function="cmd.run",outcome="refused"} 1`,
		`pinch_job_duration_seconds_sum{function="state.apply"} 2`, `pinch_python_fallback_total{kind="state",name="lvm.lv_present"} 2`,
		`pinch_last_state_run_failures 2`, `pinch_last_state_run_changes 1`, `pinch_jobs_queued 4`, `pinch_spool_returns 5`,
		`pinch_master_connected{master="a"} 1`, `pinch_master_connected{master="b"} 0`, `pinch_master_sign_ins_total{master="a"} 3`)
	if strings.Contains(page, `seconds_count{function="cmd.run"}`) {
		t.Error("a job that never ran has a duration")
	}
}

func TestNothingIsNotedWithoutAnAddress(t *testing.T) {
	env := newEnv(t, "")
	NoteJob(env, Job{"test.ping", Success, 0})
	NoteStateRun(env, time.Now(), nil)
	if report := ReportOf(env); report.Jobs != nil || !report.StateRun.Ended.IsZero() {
		t.Errorf("got %+v", report)
	}
}

func TestLabelsAreBounded(t *testing.T) {
	r, address := serve(t, Status{})
	for i := range maxNames + 7 {
		name := fmt.Sprint("custom.f", i)
		r.Add(Report{Jobs: []Job{{name, Lost, 0}}, Fallbacks: map[module.Fallback]int{{Kind: "function", Name: name}: 1}})
	}
	for _, odd := range []string{"", "caf\xe9", "two words", strings.Repeat("x", maxNameLength+1)} {
		r.Add(Report{Jobs: []Job{{odd, Lost, 0}, {"custom.f0", "from a later release", 0}}})
	}
	page := get(t, address, "/metrics")
	wantLines(t, page, `pinch_jobs_total{function="other",outcome="lost"} 7`, `pinch_jobs_total{function="unknown",outcome="lost"} 4`,
		`pinch_python_fallback_total{kind="function",name="other"} 7`)
	if got := strings.Count(page, "\npinch_jobs_total"); got != maxNames+2 {
		t.Errorf("%d series", got)
	}
}

func TestHealth(t *testing.T) {
	up, down := Master{Name: "a", Connected: true}, Master{Name: "b"}
	for _, c := range []struct {
		status Status
		want   string
	}{
		{Status{Ready: true}, "200\nok\n"},
		{Status{Ready: true, Masters: []Master{down, up}}, "200\nok\n"},
		{Status{Ready: true, Masters: []Master{down}}, "503\nnot connected to a master\n"},
		{Status{Masters: []Master{up}}, "503\nno pillar yet\n"},
	} {
		if _, address := serve(t, c.status); get(t, address, "/healthz") != c.want {
			t.Errorf("%+v: got %q", c.status, get(t, address, "/healthz"))
		}
	}
}

func TestSilentConnectionsMakeWay(t *testing.T) {
	_, address := serve(t, Status{Ready: true})
	var silent []net.Conn
	for range maxConnections {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		silent = append(silent, conn)
	}
	if got := get(t, address, "/healthz"); got != "200\nok\n" {
		t.Errorf("got %q", got)
	}
	_ = silent[0].SetReadDeadline(time.Now().Add(requestTimeout / 2))
	if _, err := silent[0].Read(make([]byte, 1)); err == nil || os.IsTimeout(err) {
		t.Errorf("the oldest connection is still open: %v", err)
	}
}

func TestTheLastStateRunIsKept(t *testing.T) {
	env := newEnv(t, "127.0.0.1:0")
	if run, err := LastStateRun(env.Config); err != nil || !run.Ended.IsZero() {
		t.Errorf("before any run: %+v, %v", run, err)
	}
	NoteStateRun(env, time.Now().Add(-time.Minute), value.Of([]string{"Rendering SLS failed", "twice"}))
	if err := ReportOf(env).StateRun.Save(env.Config); err != nil {
		t.Fatal(err)
	}
	if run, err := LastStateRun(env.Config); err != nil || run.Failures != 1 || run.Duration < time.Minute || run.Ended.IsZero() {
		t.Errorf("got %+v, %v", run, err)
	}

	later, _ := msgpack.Marshal(value.DictOf("version", 2))
	if err := os.WriteFile(stateRunPath(env.Config), later, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := LastStateRun(env.Config); err == nil || !strings.Contains(err.Error(), "unknown version 2") {
		t.Errorf("a later release's file: %v", err)
	}
}
