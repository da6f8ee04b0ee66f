//go:build soak && linux

package soak_test

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pinch/internal/msgpack"
	"pinch/internal/value"
	"pinch/test/internal/lab"
)

// An entry is all that is known of one job.
type entry struct {
	job
	jid               string
	accepted, returns int
	// cached says that the return was found in the master's job cache. Its event may still come.
	cached bool
	// interrupted says that it was on its way when the master or the daemon went, so it may never have arrived,
	// and its return may have been sent again.
	interrupted bool
}

// ledger holds what was published against the daemon's log and the master's events.
type ledger struct {
	t      *testing.T
	minion *lab.Pinch

	published []*entry
	byJID     map[string]*entry // also has the pings that wait out a restart or a rotation
	open      map[string]*entry // no return yet

	log        *bufio.Reader
	halfLine   string
	eventsSeen int
}

func newLedger(t *testing.T, minion *lab.Pinch) *ledger {
	log, err := os.Open(minion.Path("console.log"))
	must(t, err)
	t.Cleanup(func() { log.Close() })
	return &ledger{t: t, minion: minion, byJID: map[string]*entry{}, open: map[string]*entry{}, log: bufio.NewReader(log)}
}

func (l *ledger) count() int { return len(l.published) }

func (l *ledger) publish(j job) {
	e := l.entry(l.minion.Publish(j.fun, j.args...))
	e.job = j
	l.published = append(l.published, e)
}

func (l *ledger) entry(jid string) *entry {
	if l.byJID[jid] == nil {
		l.byJID[jid] = &entry{jid: jid, job: job{kind: "ping", says: "True"}}
		l.open[jid] = l.byJID[jid]
	}
	return l.byJID[jid]
}

func (l *ledger) interrupt() {
	l.catchUp()
	for _, e := range l.open {
		e.interrupted = true
	}
}

func (l *ledger) catchUp() {
	for {
		line, err := l.log.ReadString('\n')
		if l.halfLine += line; err != nil {
			break
		}
		if _, rest, ok := strings.Cut(l.halfLine, "jid="); ok && strings.Contains(l.halfLine, "Executing a job") {
			e := l.entry(strings.Fields(rest)[0])
			if e.accepted++; e.returns == 0 {
				l.open[e.jid] = e
			}
		}
		l.halfLine = ""
	}
	for _, event := range l.minion.Master.EventsFrom(l.eventsSeen) {
		l.eventsSeen++
		if strings.HasSuffix(event.Tag, "/ret/"+l.minion.ID) {
			e := l.entry(event.Data.GetStr("jid"))
			e.returns++
			l.ended(e, event.Data)
		}
	}
}

func (l *ledger) ended(e *entry, load *value.Dict) {
	delete(l.open, e.jid)
	if value.Truth(load.Get("retcode")) != e.fails || !strings.Contains(load.GetStr("return"), e.says) {
		l.t.Errorf("%s %s ended with %.1000s", e.kind, e.jid, value.Repr(load))
	}
}

// closeInterrupted stops waiting for jobs that never arrived, and looks for the others' returns in the master's
// job cache, since the listener for events dies a moment before its master.
func (l *ledger) closeInterrupted() {
	for jid, e := range l.open {
		if !e.interrupted {
			continue
		}
		if e.accepted == 0 {
			delete(l.open, jid)
			continue
		}
		hash := fmt.Sprintf("%x", sha256.Sum256([]byte(jid)))
		if packed, err := os.ReadFile(filepath.Join(l.minion.Master.Root, "cache/jobs", hash[:2], hash[2:], l.minion.ID, "return.p")); err == nil {
			load, err := msgpack.UnmarshalDict(packed)
			must(l.t, err)
			e.cached = true
			l.ended(e, load)
		}
	}
}

// awaitAtMost waits until no more than so many jobs lack a return. If they stay away, the run ends there.
func (l *ledger) awaitAtMost(count int) {
	for deadline := time.Now().Add(lab.Patience); ; time.Sleep(10 * time.Millisecond) {
		l.catchUp()
		if l.closeInterrupted(); len(l.open) <= count {
			return
		}
		if time.Now().After(deadline) {
			l.audit()
			l.t.Fatalf("gave up waiting for the returns to %v", slices.Sorted(maps.Keys(l.open)))
		}
	}
}

func (l *ledger) totals() (accepted, returned int) {
	for _, e := range l.byJID {
		accepted += min(e.accepted, 1)
		if e.returns > 0 || e.cached {
			returned++
		}
	}
	return accepted, returned
}

// audit prints the totals, and fails for each job that was lost, ran twice, or returned twice without cause.
func (l *ledger) audit() {
	l.catchUp()
	runs := map[string]int{}
	for _, number := range strings.Fields(l.minion.Read("runs")) {
		runs[number]++
	}
	kinds := map[string]int{}
	var unheard, missing, repeated, reran int
	count := func(total *int, is, excused bool, e *entry, what string) {
		if !is {
			return
		}
		if *total++; !excused {
			l.t.Errorf("%s %s %s", e.kind, e.jid, what)
		}
	}
	for number, e := range l.published {
		kinds[e.kind]++
		ran := runs[strconv.Itoa(number)]
		count(&reran, ran > 1 || e.accepted > 1, false, e, "ran more than once")
		if e.marks && e.accepted > 0 && ran == 0 {
			l.t.Errorf("%s %s left no mark of having run", e.kind, e.jid)
		}
	}
	for _, e := range l.byJID {
		count(&unheard, e.accepted == 0, e.interrupted, e, "was never accepted")
		count(&missing, e.accepted > 0 && e.returns == 0 && !e.cached, false, e, "has no return")
		count(&repeated, e.returns > 1, e.interrupted, e, "returned more than once")
	}

	accepted, returned := l.totals()
	fmt.Printf("published %d: %v\n", len(l.published), kinds)
	fmt.Printf("never arrived %d; accepted %d, with the pings that wait out each event; returned %d\n", unheard, accepted, returned)
	fmt.Printf("missing %d; returned twice %d; ran twice %d\n", missing, repeated, reran)
}
