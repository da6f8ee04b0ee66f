//go:build bench && linux

// Package bench_test measures the static build beside the Python minion, under one real master. Only one of the two
// runs at a time. It fails if a job does, and never because of a figure.
package bench_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinch/internal/value"
	"pinch/test/internal/lab"
	"pinch/test/internal/tools"
)

var only = flag.String("only", "", "measure only this side: python or pinch")

func TestBench(t *testing.T) {
	master := lab.StartMaster(t, "3008", lab.Config{"auto_accept": true, "worker_threads": 5, "max_event_size": 64 << 20})
	var sides []*side
	for _, s := range []*side{{name: "python", bin: filepath.Join(tools.Salt(t, "3008"), "bin")}, {name: "pinch", bin: tools.StaticPinch(t)}} {
		if *only == "" || *only == s.name {
			s.master, s.root = master, master.MinionDir(t, s.name, lab.Config{"max_event_size": 64 << 20})
			sides = append(sides, s)
		}
	}

	var r report
	defer func() { fmt.Printf("\n%s\n", &r) }()
	for _, part := range []struct {
		name    string
		measure func(*testing.T, *side, *report)
	}{
		{"idle", idle}, {"sleeps", sleeps}, {"ping", ping}, {"apply", apply}, {"call", call}, {"start", start},
		{"states", manyStates}, {"recurse", recurse}, {"file", largeFile}, {"pillar", largePillar}, {"fleet", fleet},
	} {
		t.Run(part.name, func(t *testing.T) {
			for _, s := range sides {
				t.Run(s.name, func(t *testing.T) { part.measure(t, s, &r) })
			}
		})
	}
}

// idle comes after some work, which is how a minion spends its life.
func idle(t *testing.T, s *side, r *report) {
	s.start(t)
	for range 20 {
		s.run(t, "test.ping")
	}
	s.run(t, "cmd.run", "true")
	time.Sleep(10 * time.Second)
	r.add(s, "Idle memory", "MB", 6, median(5, s.tree().pss))
	r.add(s, "Of that, not backed by a file", "MB", 0, s.tree().anonymous())
	s.run(t, "test.ping")
	time.Sleep(10 * time.Second)
	r.add(s, "Idle memory after one more ping", "MB", 0, s.tree().pss())
}

func sleeps(t *testing.T, s *side, r *report) {
	const jobs = 50
	s.start(t)
	var jids []string
	for range jobs {
		// They outlast 10 s, which the Python minion can take to start them all on a small host.
		jids = append(jids, s.master.Publish(t, lab.Job{Target: s.name, Fun: "cmd.run", Args: []any{"sleep 30"}}))
	}
	lab.Eventually(t, "all jobs to run at once", func() bool { return s.tree().count("sleep") == jobs })
	r.add(s, "Memory with 50 `cmd.run 'sleep 30'` at once", "MB", 4, median(5, s.tree().pss))
	for _, jid := range jids {
		s.master.Return(t, jid, s.name)
	}
}

func ping(t *testing.T, s *side, r *report) {
	const pings = 201
	s.start(t)
	s.run(t, "test.ping")
	cpu := cpuPer(s.tree(), pings, func() {
		r.add(s, "`test.ping` round trip", "ms", 3, median(pings, func() float64 {
			took, _ := s.run(t, "test.ping")
			return ms(took)
		}))
	})
	r.add(s, "CPU per `test.ping`", "ms", 50, cpu)
}

// writeTemplated makes an SLS of file.managed states that share so many templates, and returns its name.
func writeTemplated(t *testing.T, s *side, states, templates int) string {
	name := fmt.Sprintf("files%d_%d", states, templates)
	for i := range templates {
		s.master.WriteState(t, fmt.Sprintf("%s/%d.jinja", name, i), fmt.Sprintf(`# Template %d, for {{ grains['id'] }} on {{ grains['os'] }}
[service-{{ number }}]
port = {{ salt['pillar.get']('port', 8000) + number }}
{%%- for peer in range(5) %%}
peer = 10.0.0.{{ peer }}
{%%- endfor %%}
`, i))
	}
	s.master.WriteState(t, name+"/init.sls", fmt.Sprintf(`{%% for i in range(%d) %%}
{{ opts['root_dir'] }}/%s/{{ i }}.conf:
  file.managed:
    - source: salt://%[2]s/{{ i %% %d }}.jinja
    - template: jinja
    - context: {number: {{ i }} }
    - mode: '0640'
    - makedirs: True
{%% endfor %%}
`, states, name, templates))
	return name
}

// reapply returns the time of a run, which must have so many states and change nothing.
func (s *side) reapply(t *testing.T, sls string, states int) float64 {
	took, ret := s.run(t, "state.apply", sls)
	if got := strings.Count(value.Repr(ret), "'changes': {}"); got != states {
		t.Fatalf("%d of %d states are unchanged: %.1000s", got, states, value.Repr(ret))
	}
	return ms(took)
}

func apply(t *testing.T, s *side, r *report) {
	const runs, states = 11, 200
	s.start(t)
	sls := writeTemplated(t, s, states, 1)
	s.run(t, "state.apply", sls)
	s.addCPU(r, "That run", 15, runs, func() {
		r.add(s, "`state.apply`, 200 `file.managed` from one template, no changes", "ms", 10,
			median(runs, func() float64 { return s.reapply(t, sls, states) }))
	})

	sls = writeTemplated(t, s, states, states)
	s.run(t, "state.apply", sls)
	const what = "The same run with 200 templates"
	s.addCPU(r, what, 0, 5, func() {
		r.add(s, what, "ms", 0, median(5, func() float64 { return s.reapply(t, sls, states) }))
	})
}

func call(t *testing.T, s *side, r *report) {
	r.add(s, "`salt-call --local test.ping`", "ms", 20, median(21, func() float64 {
		began := time.Now()
		if out, err := s.command("salt-call", "--local", "test.ping").CombinedOutput(); err != nil || !strings.Contains(string(out), "True") {
			t.Fatalf("%v: %s", err, out)
		}
		return ms(time.Since(began))
	}))
}

func start(t *testing.T, s *side, r *report) {
	r.add(s, "Time to the start event", "ms", 0, median(5, func() float64 {
		took := s.start(t)
		s.daemon.Kill()
		return ms(took)
	}))
}
