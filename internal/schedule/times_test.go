package schedule

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"pinch/internal/value"
)

const isoLayout = "2006-01-02T15:04:05"

func TestTimesAreReadAsPythonReadsThem(t *testing.T) {
	answers, err := os.ReadFile("testdata/answers.txt")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2031, 1, 31, 10, 17, 30, 0, time.UTC)
	for line := range strings.Lines(string(answers)) {
		columns := strings.Split(strings.TrimSpace(line), "|")
		got, err := timesOf(columns[0], columns[1], now)
		if err != nil {
			got = []string{"error"}
		}
		if strings.Join(got, " ") != columns[2] {
			t.Errorf("%s %q: got %v (%v), want %s", columns[0], columns[1], got, err, columns[2])
		}
	}
}

func timesOf(form, text string, now time.Time) (times []string, err error) {
	if form != "cron" {
		m, err := parseMoment(value.Str(text))
		if written, format, ok := strings.Cut(text, "="); ok {
			m, err = parseFormatted(value.Str(written), format)
		}
		return []string{m.on(now).Format(isoLayout)}, err
	}
	c, err := parseCron(text)
	for err == nil && len(times) < 5 {
		if now = c.next(now); now.IsZero() {
			return nil, errors.New("never")
		}
		times = append(times, now.Format(isoLayout))
	}
	return times, err
}

func FuzzTimes(f *testing.F) {
	f.Add("*/5 1-3 L jan fri#2")
	f.Add("Monday 3 Feb 2031 5:00pm")
	f.Add("%Y-%m-%d %")
	f.Fuzz(func(t *testing.T, text string) {
		now := time.Date(2031, 1, 31, 10, 17, 30, 0, time.UTC)
		for _, fields := range []*value.Dict{value.DictOf("cron", text), value.DictOf("when", text), value.DictOf("once", text, "once_fmt", text)} {
			if read, err := readTiming(fields, nil); err == nil && !read.next(now).IsZero() && !read.next(now).After(now) {
				t.Errorf("%s is next due at %s", value.Repr(fields), read.next(now))
			}
		}
	})
}
