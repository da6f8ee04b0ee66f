package schedule

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A cron is an expression in croniter's dialect, which the Go libraries do not read: seconds come last, Sunday is also 7,
// a range may wrap around, and there are L and #.
type cron struct {
	minutes, hours, days, months, weekdays, seconds set
	anyDay, anyWeekday                              bool
	lastDay                                         bool
	lastWeekdays                                    set
	nthWeekdays                                     [5]set
}

type set uint64

func (s set) has(n int) bool { return s&(1<<n) != 0 }

// cronField describes one column.
type cronField struct {
	low, high int
	names     func(string) (int, bool)
	// special takes the items that are no plain numbers.
	special func(item string) bool
	into    *set
}

func parseCron(text string) (*cron, error) {
	columns := strings.Fields(expandAlias(strings.ToLower(strings.TrimSpace(text))))
	if len(columns) != 5 && len(columns) != 6 {
		return nil, fmt.Errorf("%q must have five fields, or six with the seconds last", text)
	}
	columns = append(columns, "0")
	c := &cron{anyDay: isAny(columns[2]), anyWeekday: isAny(columns[4])}
	for i, field := range []cronField{
		{high: 59, into: &c.minutes},
		{high: 23, into: &c.hours},
		{low: 1, high: 31, into: &c.days, special: c.readLastDay},
		{low: 1, high: 12, into: &c.months, names: monthNamed},
		{high: 6, into: &c.weekdays, names: weekdayNamed, special: c.readNthWeekday},
		{high: 59, into: &c.seconds},
	} {
		for item := range strings.SplitSeq(columns[i], ",") {
			if (field.special == nil || !field.special(item)) && !field.read(item) {
				return nil, fmt.Errorf("cannot read %q in field %d of %q", item, i+1, text)
			}
		}
	}
	return c, nil
}

func isAny(column string) bool { return column == "*" || column == "?" }

func expandAlias(text string) string {
	switch text {
	case "@hourly":
		return "0 * * * *"
	case "@daily", "@midnight":
		return "0 0 * * *"
	case "@weekly":
		return "0 0 * * 0"
	case "@monthly":
		return "0 0 1 * *"
	case "@yearly", "@annually":
		return "0 0 1 1 *"
	}
	return text
}

func (c *cron) readLastDay(item string) bool {
	c.lastDay = c.lastDay || item == "l"
	return item == "l"
}

// readNthWeekday reads "l5", the last Friday of the month, and "fri#2", the second.
func (c *cron) readNthWeekday(item string) bool {
	field := cronField{high: 6, names: weekdayNamed, into: &c.lastWeekdays}
	if weekday, ok := strings.CutPrefix(item, "l"); ok {
		return field.read(weekday)
	}
	weekday, count, _ := strings.Cut(item, "#")
	if n, err := strconv.Atoi(count); err == nil && n >= 1 && n <= len(c.nthWeekdays) {
		field.into = &c.nthWeekdays[n-1]
		return field.read(weekday)
	}
	return false
}

func (f cronField) read(item string) bool {
	span, stepText, hasStep := strings.Cut(item, "/")
	step, err := strconv.Atoi(stepText)
	if !hasStep {
		step = 1
	} else if err != nil || step < 1 {
		return false
	}
	first, last, ok := f.span(span, hasStep)
	if !ok {
		return false
	}
	size := f.high - f.low + 1
	if last < first {
		last += size
	}
	for n := first; n <= last; n += min(step, 2*size) {
		*f.into |= 1 << (f.low + (n-f.low)%size)
	}
	return true
}

func (f cronField) span(text string, hasStep bool) (first, last int, ok bool) {
	if isAny(text) {
		return f.low, f.high, true
	}
	from, to, isRange := strings.Cut(text, "-")
	first, ok = f.number(from)
	switch {
	case isRange:
		last, lastOK := f.number(to)
		return first, last, ok && lastOK
	case hasStep:
		return first, f.high, ok
	}
	return first, first, ok
}

func (f cronField) number(text string) (int, bool) {
	n, err := strconv.Atoi(text)
	if err != nil && f.names != nil {
		return f.names(text)
	}
	isSunday := f.high == 6 && n == 7
	return n, err == nil && n >= f.low && (n <= f.high || isSunday)
}

func (c *cron) matchesDate(t time.Time) bool {
	weekday, left := int(t.Weekday()), daysIn(t.Year(), t.Month())-t.Day()
	byDay := c.days.has(t.Day()) || (c.lastDay && left == 0)
	byWeekday := c.weekdays.has(weekday) || c.nthWeekdays[(t.Day()-1)/7].has(weekday) || (left < 7 && c.lastWeekdays.has(weekday))
	if c.anyDay || c.anyWeekday {
		return c.months.has(int(t.Month())) && byDay && byWeekday
	}
	return c.months.has(int(t.Month())) && (byDay || byWeekday)
}

// nextReading returns the first clock reading after t that matches, or the zero time.
func (c *cron) nextReading(t time.Time) time.Time {
	for limit, t := t.AddDate(50, 0, 0), t.Truncate(time.Second).Add(time.Second); t.Before(limit); {
		var skip time.Duration
		switch {
		case !c.matchesDate(t):
			skip = day
		case !c.hours.has(t.Hour()):
			skip = time.Hour
		case !c.minutes.has(t.Minute()):
			skip = time.Minute
		case !c.seconds.has(t.Second()):
			skip = time.Second
		default:
			return t
		}
		t = t.Truncate(skip).Add(skip)
	}
	return time.Time{}
}

// next returns the first match after now, or the zero time. As in Vixie cron, only a job that runs at every hour
// runs again in the hour that repeats when summer time ends.
func (c *cron) next(now time.Time) time.Time {
	var found time.Time
	for reading := civil(now); !found.After(now); found = instant(reading, now.Location()) {
		if reading = c.nextReading(reading); reading.IsZero() {
			return time.Time{}
		}
	}
	if c.hours == 1<<24-1 {
		steady := now.Add(c.nextReading(civil(now)).Sub(civil(now)))
		if c.nextReading(civil(steady).Add(-time.Second)).Equal(civil(steady)) {
			return earlier(found, steady)
		}
	}
	return found
}
