//go:build linux

package observe_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pinch/test/internal/lab"
	"pinch/test/internal/tools"
)

// endpoint is a daemon's metrics_address.
type endpoint struct {
	t       *testing.T
	address string
}

func newEndpoint(t *testing.T) endpoint {
	return endpoint{t, fmt.Sprint("127.0.0.1:", lab.FreePort(t))}
}

func (e endpoint) get(path string) string {
	response, err := http.Get("http://" + e.address + path)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body)
}

// await returns the first page that has all the lines.
func (e endpoint) await(lines ...string) (page string) {
	e.t.Helper()
	lab.Eventually(e.t, "the metrics "+strings.Join(lines, ", "), func() bool {
		page = strings.TrimPrefix(e.get("/metrics"), "200 ")
		return !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(page, "\n"+line+"\n") })
	})
	return page
}

func (e endpoint) awaitHealth(want string) {
	e.t.Helper()
	lab.Eventually(e.t, "the health "+want, func() bool { return e.get("/healthz") == want+"\n" })
}

func jobs(function, outcome string, count int) string {
	return fmt.Sprintf(`pinch_jobs_total{function=%q,outcome=%q} %d`, function, outcome, count)
}

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := exec.Command(filepath.Join(tools.Top(t), "scripts", "promtool"), args...)
	cmd.Dir, cmd.Stdin = filepath.Join(tools.Top(t), "packaging", "prometheus"), strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args, err, out)
	}
}

func TestTheExampleAlerts(t *testing.T) {
	promtool(t, "", "check", "rules", "alerts.yml")
	promtool(t, "", "test", "rules", "alerts_test.yml")
}

func testMetrics(t *testing.T, master *lab.Master) {
	e := newEndpoint(t)
	p := master.NewPinch(t, "counted", lab.Config{"metrics_address": e.address, "process_count_max": 1})
	squatter, err := net.Listen("tcp", e.address)
	if err != nil {
		t.Fatal(err)
	}
	join(t, p, func() {
		p.AwaitLog("Cannot serve on metrics_address")
		squatter.Close()
		e.await(`pinch_master_connected{master="127.0.0.1"} 0`, "pinch_ready 0")
		e.awaitHealth("503 not connected to a master")
	})
	e.awaitHealth("200 ok")
	if page := e.await(`pinch_master_connected{master="127.0.0.1"} 1`); !regexp.MustCompile(`\npinch_master_sign_ins_total\S+ [1-9]`).MatchString(page) {
		t.Errorf("no sign-in was counted:\n%s", page)
	}

	p.Call("test.ping")
	p.Call("cmd.run", "true")
	p.Call("cmd.run", "false")
	p.Call("hunter2.hunter2")
	e.await(jobs("test.ping", "success", 1), jobs("cmd.run", "success", 1), jobs("cmd.run", "failure", 1), jobs("unknown", "failure", 1),
		`pinch_job_duration_seconds_count{function="cmd.run"} 2`, "pinch_jobs_running 0")

	running := p.Publish("test.sleep", 600)
	queued := p.Publish("hunter2.queued")
	e.await("pinch_jobs_running 1", "pinch_jobs_queued 1")
	examine(t, p.Root, 0).want("host/daemon warning: 1 queued, 1 running")
	p.Call("saltutil.kill_job", queued)
	p.Call("saltutil.kill_job", running)
	e.await(jobs("unknown", "cancelled", 1), jobs("test.sleep", "lost", 1), "pinch_jobs_running 0")

	testStateRuns(t, p, e)

	p.Call("grains.setval", "minion_blackout", true)
	p.Call("test.echo", "x")
	page := e.await(jobs("test.echo", "refused", 1))
	examine(t, p.Root, 0).want("host/daemon warning: minion_blackout")
	promtool(t, page, "check", "metrics")
	for text, want := range map[string]bool{"hunter2": false, "\ngo_goroutines ": true, "\nprocess_open_fds ": true, "\npinch_build_info{": true} {
		if strings.Contains(page, text) != want {
			t.Errorf("%q on the page: want %v", text, want)
		}
	}
}

func testStateRuns(t *testing.T, p *lab.Pinch, e endpoint) {
	p.Master.WriteState(t, "bad.sls", "a: test.fail_without_changes\nb: test.fail_without_changes\nc: test.succeed_with_changes\n")
	p.Master.WriteState(t, "good.sls", "a: test.succeed_without_changes\n")
	p.Call("state.apply", "bad")
	e.await("pinch_last_state_run_failures 2", "pinch_last_state_run_changes 1")

	p.Call("state.apply", "good", "test=True")
	p.Call("state.show_sls", "good")
	e.await(jobs("state.apply", "success", 1), jobs("state.show_sls", "success", 1), "pinch_last_state_run_failures 2")

	p.Run("salt-call", "state.sls", "good")
	e.await(jobs("state.sls", "success", 1), "pinch_last_state_run_failures 0")

	p.Kill()
	p.Run("salt-call", "state.sls", "missing")
	p.Start()
	e.await("pinch_last_state_run_failures 1")
}
