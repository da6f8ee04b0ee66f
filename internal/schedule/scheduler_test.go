package schedule

import (
	"log/slog"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pinch/internal/value"
	"pinch/internal/yaml"
)

// A simulation drives a Scheduler as the daemon does, on a clock of its own in Berlin.
type simulation struct {
	Scheduler
	t       *testing.T
	now     time.Time
	running int
	log     strings.Builder
	runs    []string
	times   []time.Time
}

// friday is the start of most simulations.
const friday = "2031-01-31T10:00:00"

func simulate(t *testing.T, start, schedule string) *simulation {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	s := &simulation{t: t}
	if s.now, err = time.ParseInLocation(isoLayout, start, berlin); err != nil {
		t.Fatal(err)
	}
	s.Log = slog.New(slog.NewTextHandler(&s.log, nil))
	s.Running = func(string) int { return s.running }
	s.Start = func(j Job) {
		s.runs, s.times = append(s.runs, j.Function+s.now.Format(" Mon 15:04")), append(s.times, s.now)
	}
	s.load(schedule)
	return s
}

func (s *simulation) load(text string) {
	schedule, err := yaml.Load(text)
	if err != nil {
		s.t.Fatal(err)
	}
	s.Load(Own(schedule.(*value.Dict)), value.DictOf("tea", "4pm"), s.now)
}

func (s *simulation) pass(duration time.Duration) {
	for end := s.now.Add(duration); s.now.Before(end); {
		next := s.Tick(s.now)
		if !next.IsZero() && !next.After(s.now) {
			s.t.Fatalf("at %s the next tick is at %s", s.now, next)
		}
		s.now = earlier(earlier(next, s.now.Add(LongestSleep)), end)
	}
}

func (s *simulation) expect(want string) {
	s.t.Helper()
	if got := strings.Join(s.runs, ", "); got != want {
		s.t.Errorf("ran:  %s\nwant: %s\n%s", got, want, &s.log)
	}
	s.runs = nil
}

func TestWhenJobsRun(t *testing.T) {
	const spring, autumn = "2031-03-30T01:00:00", "2031-10-26T01:45:00"
	for _, c := range []struct {
		start    string
		hours    time.Duration
		schedule string
		want     string
	}{
		{friday, 3, `j: {function: f, hours: 1, minutes: '30'}`, "f Fri 10:00, f Fri 11:30"},
		{friday, 2, `j: {fun: f, hours: 1, run_on_start: false}`, "f Fri 11:00"},
		{friday, 2, `j: {function: f, hours: 1, splay: {start: 600, end: 620}}`, "f Fri 10:10, f Fri 11:20"},
		{friday, 1, `{splay: {start: 600, end: 620}, j: {function: f, hours: 1, run_on_start: true}}`, "f Fri 10:10"},
		{friday, 2, `j: {function: f, hours: 1, enabled: false}`, ""},
		{friday, 2, `{enabled: false, j: {function: f, hours: 1}}`, ""},
		{friday, 2, `{__mine_interval: {function: f, hours: 1}, __master_alive_m: {function: f, hours: 1}}`, ""},
		{friday, 2, `j: {function: f}`, ""},
		{friday, 48, `j: {function: f, when: 9am}`, "f Sat 09:00, f Sun 09:00"},
		{friday, 180, `j: {function: f, when: [Monday 5pm, 'Fri 11:00']}`, "f Fri 11:00, f Mon 17:00, f Fri 11:00"},
		{friday, 12, `j: {function: f, when: tea, run_on_start: true}`, "f Fri 10:00, f Fri 16:00"},
		{friday, 48, `{a: {function: f, once: '2031-01-31T12:00:00'}, b: {function: g, once: '2031-01-31T09:59:00'}}`, "f Fri 12:00"},
		{friday, 1, `j: {function: f, cron: '*/25 * * * *'}`, "f Fri 10:25, f Fri 10:50"},
		{friday, 48, `j: {function: f, days: 1, range: {start: 2am, end: 4am}}`, "f Sat 02:00, f Sun 02:00"},
		{friday, 4, `j: {function: f, hours: 1, range: {start: 10:30am, end: 12:29pm, invert: true}}`, "f Fri 10:00, f Fri 12:29, f Fri 13:29"},
		{friday, 4, `j: {function: f, cron: '0 * * * *', range: {start: 12pm, end: 1pm}}`, "f Fri 12:00, f Fri 13:00"},
		{friday, 3, `{skip_during_range: {start: 9am, end: 11:30am}, j: {function: f, hours: 1}}`, "f Fri 12:00"},
		{friday, 2, `{skip_function: g, j: {function: f, hours: 1, skip_during_range: {start: 9am, end: 10:30am}}}`, "g Fri 10:00, f Fri 11:00"},
		{friday, 9, `j: {function: f, when: 11am, run_after_skip_range: true, skip_during_range: {start: 9am, end: 2pm}}`, "f Fri 14:00"},
		{friday, 5, `j: {function: f, hours: 1, after: 10:30am, until: 12:30pm}`, "f Fri 11:00, f Fri 12:00"},
		{friday, 2, `j: {function: f, hours: 1, until: 9am, run_on_start: true}`, "f Fri 10:00"},
		{spring, 30, `j: {function: f, when: 2:30am}`, "f Sun 03:00, f Mon 02:30"},
		{spring, 3, `j: {function: f, cron: '*/30 2 * * *'}`, "f Sun 03:00"},
		{spring, 2, `j: {function: f, hours: 1}`, "f Sun 01:00, f Sun 03:00"},
		{autumn, 4, `{a: {function: f, when: 2:30am}, b: {function: g, cron: '30 2 * * *'}}`, "f Sun 02:30, g Sun 02:30"},
		{autumn, 3, `j: {function: f, cron: '30 * * * *'}`, "f Sun 02:30, f Sun 02:30, f Sun 03:30"},
	} {
		t.Run(c.schedule, func(t *testing.T) {
			s := simulate(t, c.start, c.schedule)
			s.pass(c.hours * time.Hour)
			s.expect(c.want)
		})
	}
}

func TestSplayedIntervalSurvivesReloads(t *testing.T) {
	const highstate = `highstate: {function: state.apply, minutes: 30, splay: 60}`
	s := simulate(t, friday, highstate)
	for range 200 {
		s.pass(7 * time.Minute)
		s.load(highstate)
	}
	gaps := map[time.Duration]bool{}
	for i, at := range s.times[1:] {
		gap := at.Sub(s.times[i])
		gaps[gap] = true
		if gap <= 30*time.Minute || gap > 31*time.Minute {
			t.Errorf("run %d came %s after the last", i+1, gap)
		}
	}
	if len(gaps) < 40 {
		t.Errorf("%d runs had only %d different gaps", len(s.times), len(gaps))
	}
}

func TestPostponingKeepsTheTimer(t *testing.T) {
	s := simulate(t, friday, `j: {function: f, hours: 1}`)
	s.pass(10 * time.Minute)
	s.load(`j: {function: f, hours: 1, skip_explicit: [{time: '2031-01-31T11:00:00'}], run_explicit: [{time: '2031-01-31T11:20:00'}]}`)
	s.pass(2 * time.Hour)
	s.expect("f Fri 10:00, f Fri 11:20, f Fri 12:00")
}

func TestMaxRunning(t *testing.T) {
	s := simulate(t, friday, `{a: {function: one, hours: 1}, b: {function: two, hours: 1, maxrunning: 2}, c: {function: any, hours: 1, jid_include: false}}`)
	s.running = 1
	s.pass(time.Hour)
	s.running = 2
	s.pass(time.Hour)
	s.expect("two Fri 10:00, any Fri 10:00, any Fri 11:00")
	if status := s.Status("a", TimeFormat); status.GetStr("_skip_reason") != "maxrunning" || s.RunNow("a", s.now) == nil {
		t.Errorf("the status is %s, or the job could be run by name", value.Repr(status))
	}
}

func TestStepsOfTheClock(t *testing.T) {
	s := simulate(t, friday, `{a: {function: every, hours: 2}, b: {function: cron, cron: '10 10,15 * * *'}, c: {function: when, when: 2pm}}`)
	s.pass(20 * time.Minute)
	s.expect("every Fri 10:00, cron Fri 10:10")

	s.Tick(s.now)
	s.now = s.now.Add(-time.Hour)
	s.pass(2 * time.Hour)
	s.expect("every Fri 11:00")

	s.now = s.now.Add(9 * time.Hour)
	s.pass(time.Hour)
	s.expect("every Fri 20:20, cron Fri 20:20")

	s.Tick(s.now)
	s.now = s.now.AddDate(0, 0, -7).Add(-8 * time.Hour)
	s.pass(2 * time.Hour)
	s.expect("when Fri 14:00, every Fri 14:20, cron Fri 15:10")
}

func TestBadEntryFailsAlone(t *testing.T) {
	for entry, want := range map[string]string{
		`text`:                                                    "must be a dictionary",
		`{hours: 1}`:                                              "names no function",
		`{function: f, hours: soon}`:                              "hours: ",
		`{function: f, hours: .nan}`:                              "hours: ",
		`{function: f, when: 17:00}`:                              "in quotes",
		`{function: f, when: 5pm PST}`:                            "not a local time",
		`{function: f, when: 5pm, cron: x}`:                       "cannot be used together",
		`{function: f, cron: '* * * * 9'}`:                        "field 5",
		`{function: f, once: today}`:                              "does not match",
		`{function: f, hours: 1, args: x}`:                        "must be a list",
		`{function: f, hours: 1, splay: -1}`:                      "splay: ",
		`{function: f, hours: 1, range: {start: 10pm, end: 6am}}`: "later than its start",
	} {
		schedule := "{bad: " + entry + ", good: {function: g, days: 1}}"
		s := simulate(t, friday, schedule)
		s.load(schedule)
		s.pass(time.Hour)
		s.expect("g Fri 10:00")
		if log := s.log.String(); strings.Count(log, "name=bad") != 1 || !strings.Contains(log, want) {
			t.Errorf("%s: want one line with %q, got %s", entry, want, log)
		}
	}
}
