//go:build bench && linux

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pinch/test/internal/lab"
)

// fleet has no Python side: 200 of those would not fit on a small host.
func fleet(t *testing.T, s *side, r *report) {
	if s.name != "pinch" {
		return
	}
	s.start(t)
	s.daemon.Kill()
	for _, size := range []int{20, 200} {
		t.Run(fmt.Sprint(size), func(t *testing.T) { measureFleet(t, s, r, size) })
	}
}

func measureFleet(t *testing.T, s *side, r *report, size int) {
	// All share one key, since making 200 would be most of the time.
	key, err := os.ReadFile(filepath.Join(s.root, "pki", "minion.pem"))
	if err != nil {
		t.Fatal(err)
	}
	prefix, what := fmt.Sprintf("fleet%d-", size), fmt.Sprint(size, " minions: ")
	minions := make([]*side, size)
	for i := range minions {
		minions[i] = &side{bin: s.bin, root: s.master.MinionDir(t, fmt.Sprint(prefix, i), nil)}
		lab.WriteFile(t, filepath.Join(minions[i].root, "pki", "minion.pem"), string(key))
	}
	// timeToAll returns how long it took until each minion had caused one more event.
	timeToAll := func(pattern string, before int, began time.Time) float64 {
		lab.Eventually(t, pattern, func() bool { return len(s.master.Events(pattern)) >= before+size })
		return ms(s.master.Events(pattern)[before+size-1].Heard.Sub(began))
	}
	pingAll := func() float64 {
		began := time.Now()
		return timeToAll("salt/job/"+s.master.Publish(t, lab.Job{Target: prefix + "*", Fun: "test.ping"})+"/ret/*", 0, began)
	}

	mastersCPU := cpuPer(tree(s.master.PID()), 1, func() {
		began := time.Now()
		for _, minion := range minions {
			minion.launch(t)
		}
		r.add(s, what+"from launch to the last start event", "ms", 0, timeToAll("salt/minion/"+prefix+"*/start", 0, began))
	})
	var minionsCPU time.Duration
	for _, minion := range minions {
		minionsCPU += minion.tree().cpu()
	}
	r.add(s, what+"CPU of all for that", "ms", 0, ms(minionsCPU))
	r.add(s, what+"the master's CPU for that", "ms", 0, mastersCPU)
	r.add(s, what+"a ping to all", "ms", 0, median(5, pingAll))

	s.master.Stop(t)
	signIns := len(s.master.Events("salt/auth"))
	began := time.Now()
	s.master.Start(t)
	r.add(s, what+"from starting the master again to the last sign-in", "ms", 0, timeToAll("salt/auth", signIns, began))
	pingAll()

	total := 0.0
	for _, minion := range minions {
		total += minion.tree().pss()
	}
	r.add(s, what+"memory of all", "MB", 0, total)
}
