//go:build unix

package lab

import (
	"bufio"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"pinch/internal/glob"
	"pinch/internal/json"
	"pinch/internal/value"
)

//go:embed driver.py
var driverScript string

// driver is a Python process that holds a LocalClient, so that a job does not cost a start of salt.
type driver struct {
	process *Process

	mu                sync.Mutex
	requests, replies *os.File
	lines             *bufio.Reader
}

func startDriver(t testing.TB, m *Master) *driver {
	t.Helper()
	script := filepath.Join(m.Root, "driver.py")
	WriteFile(t, script, driverScript)
	cmd := exec.Command(filepath.Join(m.venv, "bin", "python"), script, filepath.Join(m.Root, "etc", "master"))
	pipe := func() (reader, writer *os.File) {
		reader, writer, err := os.Pipe()
		must(t, err)
		return reader, writer
	}
	theirRequests, requests := pipe()
	replies, theirReplies := pipe()
	events, theirEvents := pipe()
	cmd.ExtraFiles = []*os.File{theirRequests, theirReplies, theirEvents}

	d := &driver{requests: requests, replies: replies, lines: bufio.NewReader(replies)}
	d.process = spawn(t, cmd, filepath.Join(m.Root, "driver.log"))
	for _, theirs := range cmd.ExtraFiles {
		theirs.Close()
	}
	go m.events.collect(events)
	d.call(t, value.DictOf("op", "started"))
	return d
}

func (d *driver) call(t testing.TB, request *value.Dict) value.Value {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	text, err := json.Dump(request, json.Options{})
	must(t, err)
	_, err = fmt.Fprintln(d.requests, text)
	must(t, err)
	must(t, d.replies.SetReadDeadline(time.Now().Add(Patience)))
	reply, err := readLine(d.lines)
	if err != nil || reply.Has("error") {
		t.Fatalf("%s: %v %s\n%s", text, err, reply.GetStr("error"), d.process.Log())
	}
	return reply.Get("result")
}

func readLine(lines *bufio.Reader) (*value.Dict, error) {
	line, err := lines.ReadString('\n')
	if err != nil {
		return nil, err
	}
	parsed, err := json.Load(line)
	fields, _ := parsed.(*value.Dict)
	return fields, err
}

// Event is one event from the master's bus. Values that JSON lacks, such as bytes, appear as their repr.
type Event struct {
	Tag  string
	Data *value.Dict
	// Heard is when it reached the test.
	Heard time.Time
}

type eventLog struct {
	mu     sync.Mutex
	events []Event
}

func (l *eventLog) collect(pipe *os.File) {
	defer pipe.Close()
	for lines := bufio.NewReader(pipe); ; {
		event, err := readLine(lines)
		if err != nil {
			return
		}
		l.mu.Lock()
		l.events = append(l.events, Event{event.GetStr("tag"), event.GetDict("data"), time.Now()})
		l.mu.Unlock()
	}
}

// Events returns every event so far, across restarts, whose tag matches a shell pattern.
func (m *Master) Events(pattern string) []Event {
	m.events.mu.Lock()
	defer m.events.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.events.events), func(e Event) bool { return !glob.Match(pattern, e.Tag) })
}

// EventsFrom returns the events after the first so many, for those who follow thousands.
func (m *Master) EventsFrom(seen int) []Event {
	m.events.mu.Lock()
	defer m.events.mu.Unlock()
	return slices.Clip(m.events.events[seen:])
}

// WaitForEvent returns the first of Events(pattern), and waits for it if need be.
func (m *Master) WaitForEvent(t testing.TB, pattern string) Event {
	t.Helper()
	Eventually(t, "the event "+pattern, func() bool { return len(m.Events(pattern)) > 0 })
	return m.Events(pattern)[0]
}

// Job is a publication. Its fields take the Go values that value.Of takes.
type Job struct {
	Target     any
	TargetType string // "glob" if empty
	Fun        any    // a name, or a list of them
	Args       []any
	Kwargs     Config
	// Extra holds further arguments of LocalClient.run_job, such as metadata or start_event.
	Extra Config
}

// Publish sends a job and returns its jid, without waiting for returns.
func (m *Master) Publish(t testing.TB, job Job) string {
	t.Helper()
	call := value.DictOf("tgt", job.Target, "fun", job.Fun, "arg", job.Args)
	if job.TargetType != "" {
		call.Set("tgt_type", job.TargetType)
	}
	if len(job.Kwargs) > 0 {
		call.Set("kwarg", job.Kwargs)
	}
	call.Update(value.Of(job.Extra).(*value.Dict))
	return value.String(m.driver.call(t, value.DictOf("op", "publish", "job", call)))
}

// Return waits for a minion's return to a job, and gives the whole load: return, retcode, success and so on.
func (m *Master) Return(t testing.TB, jid, id string) *value.Dict {
	t.Helper()
	return m.WaitForEvent(t, "salt/job/"+jid+"/ret/"+id).Data
}

// Call publishes a function to one minion, and waits for its Return.
func (m *Master) Call(t testing.TB, id, fun string, args ...any) *value.Dict {
	t.Helper()
	return m.Return(t, m.Publish(t, Job{Target: id, Fun: fun, Args: args}), id)
}

// AwaitMinion pings a minion until it answers, since a job that is published while it reconnects is gone.
func (m *Master) AwaitMinion(t testing.TB, id string) {
	t.Helper()
	var jids []string
	var asked time.Time
	seen := len(m.EventsFrom(0))
	Eventually(t, id+" to answer", func() bool {
		if time.Since(asked) > 250*time.Millisecond {
			jids, asked = append(jids, m.Publish(t, Job{Target: id, Fun: "test.ping"})), time.Now()
		}
		return slices.ContainsFunc(m.EventsFrom(seen), func(e Event) bool {
			return e.Data.Has("return") && slices.Contains(jids, e.Data.GetStr("jid"))
		})
	})
}
