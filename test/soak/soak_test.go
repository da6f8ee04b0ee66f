//go:build soak && linux

// Package soak_test runs one daemon through many jobs, master restarts and key rotations. `make soak` starts it.
package soak_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"pinch/test/internal/lab"
)

var jobCount = flag.Int("jobs", 10000, "how many jobs to publish")

const (
	jobsPerRound = 250
	fewestRounds = 8
	// inFlight bounds the short jobs that have not returned yet.
	inFlight = 8
)

type soak struct {
	t       *testing.T
	master  *lab.Master
	minion  *lab.Pinch
	metrics string
	ledger  *ledger
	usage   []lab.Usage

	slowestComeback, exit time.Duration
}

func TestSoak(t *testing.T) {
	began := time.Now()
	s := &soak{t: t, metrics: lab.MetricsAddress(t)}
	s.master = lab.StartMaster(t, "3008", lab.Config{"auto_accept": true, "loop_interval": 1})
	s.master.WriteState(t, "soak.sls", soakState)
	s.master.WriteState(t, "soak.jinja", "job {{ pillar.number }}\n")
	s.minion = s.master.StartPinch(t, "soak", lab.Config{"metrics_address": s.metrics})
	s.ledger = newLedger(t, s.minion)

	rounds := max(*jobCount/jobsPerRound, fewestRounds)
	fmt.Println("round  event           accepted  returned  memory KiB  goroutines  descriptors")
	for i := range rounds {
		size := *jobCount*(i+1)/rounds - *jobCount*i/rounds
		if i%2 == 0 {
			s.round(size, "master restart", s.restartMaster)
		} else {
			s.round(size, "key rotation", s.rotateKey)
		}
	}
	s.checkFlat()

	// These come last, since a new daemon would hide what the first one had gathered.
	s.round(2*inFlight, "daemon TERM", s.terminateDaemon)
	s.round(2*inFlight, "daemon KILL", s.killDaemon)
	lab.Eventually(t, "the job records and the spool to empty", func() bool {
		records, _ := filepath.Glob(s.minion.Path("cache/pinch/jobs/*.job"))
		spooled, _ := filepath.Glob(s.minion.Path("cache/pinch/spool/*.ret"))
		return len(records)+len(spooled) == 0
	})
	s.ledger.audit()
	fmt.Printf("answered a ping at most %.2f s after a restarted master took jobs; exited %.2f s after TERM\n",
		s.slowestComeback.Seconds(), s.exit.Seconds())
	fmt.Printf("%d master restarts, %d key rotations, 2 daemon restarts, in %s\n", (rounds+1)/2, rounds/2, time.Since(began).Round(time.Second))
}

// round publishes jobs with an event in their midst. One long job ends during the event, and one after it.
func (s *soak) round(size int, name string, event func(meanwhile func())) {
	during, after := s.hold("during"), s.hold("after")
	short := max(size-2, 0)
	s.publish(short / 2)
	event(during)
	s.publish(short - short/2)
	after()
	s.ledger.awaitAtMost(0)

	used := s.restingUsage()
	s.usage = append(s.usage, used)
	accepted, returned := s.ledger.totals()
	fmt.Printf("%5d  %-14s  %8d  %8d  %10d  %10d  %11d\n", len(s.usage), name, accepted, returned, used.Anonymous, used.Goroutines, used.Descriptors)
}

func (s *soak) publish(count int) {
	for range count {
		s.ledger.awaitAtMost(inFlight)
		s.ledger.publish(mixed(s.ledger.count(), s.minion.Root))
	}
}

func (s *soak) hold(name string) (release func()) {
	s.ledger.publish(held(s.ledger.count(), s.minion.Root, name))
	lab.Eventually(s.t, "a long job to run", func() bool { _, err := os.Stat(s.minion.Path(name)); return err == nil })
	return func() { must(s.t, os.Remove(s.minion.Path(name))) }
}

// restartMaster kills the master with jobs and returns on their way.
func (s *soak) restartMaster(meanwhile func()) {
	s.ledger.interrupt()
	s.master.Stop(s.t)
	meanwhile()
	s.master.Start(s.t)
	back := time.Now()
	s.master.AwaitMinion(s.t, s.minion.ID)
	s.slowestComeback = max(s.slowestComeback, time.Since(back))
}

// rotateKey keeps pings coming until the key has changed under them.
func (s *soak) rotateKey(meanwhile func()) {
	rotated := s.master.RotateKey(s.t)
	lab.Eventually(s.t, "the master's new key", func() bool {
		s.ledger.entry(s.minion.Publish("test.ping"))
		return rotated()
	})
	meanwhile()
}

func (s *soak) terminateDaemon(meanwhile func()) {
	s.ledger.interrupt()
	asked := time.Now()
	must(s.t, s.minion.Signal(syscall.SIGTERM))
	s.minion.Wait(s.t)
	s.exit = time.Since(asked)
	meanwhile()
	s.minion.Start()
}

// killDaemon leaves only the long jobs running: a ping, which the daemon answers itself, would die with it.
func (s *soak) killDaemon(meanwhile func()) {
	s.ledger.awaitAtMost(2)
	s.minion.Kill()
	meanwhile()
	s.minion.Start()
}

// restingUsage is the least of a few readings, since the last job's goroutines end just after its return.
func (s *soak) restingUsage() lab.Usage {
	least := s.minion.Usage(s.t, s.metrics)
	for range 2 {
		time.Sleep(200 * time.Millisecond)
		now := s.minion.Usage(s.t, s.metrics)
		least = lab.Usage{
			Anonymous:  min(least.Anonymous, now.Anonymous),
			Goroutines: min(least.Goroutines, now.Goroutines), Descriptors: min(least.Descriptors, now.Descriptors),
		}
	}
	return least
}

// checkFlat holds the last quarter of the rounds against the second. The first is for warming up.
func (s *soak) checkFlat() {
	quarter := len(s.usage) / 4
	for _, c := range []struct {
		name string
		of   func(lab.Usage) int
		// slack is one more idle connection, and the heap's swing between collections.
		slack int
	}{
		{"memory KiB", func(u lab.Usage) int { return u.Anonymous }, 2048},
		{"goroutines", func(u lab.Usage) int { return u.Goroutines }, 2},
		{"descriptors", func(u lab.Usage) int { return u.Descriptors }, 6},
	} {
		early, late := median(s.usage[quarter:2*quarter], c.of), median(s.usage[len(s.usage)-quarter:], c.of)
		fmt.Printf("%s: %d in the second quarter, %d in the last\n", c.name, early, late)
		if late > early+c.slack {
			s.t.Errorf("%s grew from %d to %d", c.name, early, late)
		}
	}
}

func median(samples []lab.Usage, of func(lab.Usage) int) int {
	var figures []int
	for _, sample := range samples {
		figures = append(figures, of(sample))
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
