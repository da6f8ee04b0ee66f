//go:build linux

package beacons_test

import (
	"strings"
	"syscall"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

// gateReturner says which worker it is in, and waits until the test lets it through.
const gateReturner = `
import os
import time

def returner(ret):
    root = __opts__["root_dir"]
    with open(os.path.join(root, ret["jid"]), "w") as out:
        out.write(str(os.getppid()))
    while os.path.isdir(root) and not os.path.exists(os.path.join(root, "open")):
        time.sleep(0.05)
`

func testSlowReturner(t *testing.T, master *lab.Master) {
	p := master.NewPinch(t, "slow", lab.Config{"process_count_max": 1, "returner_timeout": 0})
	lab.WriteFile(t, p.Path("etc/minion.d/file.conf"), "rawfile_json.filename: "+p.Path("events"))
	p.Start()
	p.Call("saltutil.sync_returners")

	var jids []string
	for _, fun := range []string{"test.true", "test.ping", "test.true"} { // the daemon answers a ping itself
		jid := master.Publish(t, lab.Job{Target: p.ID, Fun: fun, Extra: lab.Config{"ret": "gate,rawfile_json"}})
		p.ExpectEnd(jid, 0, "True")
		lab.Eventually(t, "the returner to start", func() bool { return p.Read(jid) != "" })
		p.Expect(value.NewDict(), "saltutil.find_job", jid)
		jids = append(jids, jid)
	}

	// The end of a worker that has only returners left is not the end of its job.
	worker, _ := value.AsInt(parse(t, p.Read(jids[2])))
	if err := syscall.Kill(int(worker), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	lab.WriteFile(t, p.Path("open"), "")
	lab.Eventually(t, "the second returner", func() bool {
		return strings.Contains(p.Read("events"), jids[0]) && strings.Contains(p.Read("events"), jids[1])
	})
	p.Expect("free", "test.echo", "free")
	if returns := p.Returns(jids[2]); len(returns) != 1 {
		t.Errorf("got the returns %v, want one", returns)
	}

	// A scheduled job reaches its returners even if the master does not hear of it.
	p.Master.Publish(t, lab.Job{Target: p.ID, Fun: "schedule.add", Args: []any{"audit"}, Kwargs: lab.Config{
		"function": "test.true", "seconds": 3600, "run_on_start": true, "return_job": false,
		"returner": "rawfile_json", "return_kwargs": value.DictOf("filename", p.Path("scheduled")),
	}})
	lab.Eventually(t, "the scheduled job's return", func() bool { return strings.Contains(p.Read("scheduled"), `"schedule": "audit"`) })
}
