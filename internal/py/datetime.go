package py

import (
	"fmt"
	"strings"
	"time"

	"pinch/internal/value"
)

func dateTimeAttr(t value.DateTime, name string) value.Value {
	switch name {
	case "year":
		return value.Int(t.Year())
	case "month":
		return value.Int(t.Month())
	case "day":
		return value.Int(t.Day())
	case "hour":
		return value.Int(t.Hour())
	case "minute":
		return value.Int(t.Minute())
	case "second":
		return value.Int(t.Second())
	case "microsecond":
		return value.Int(t.Nanosecond() / 1000)
	case "tzinfo":
		return value.None
	case "weekday":
		return getter(t, name, func() value.Value { return value.Int(daysSinceMonday(t.Time)) })
	case "isoweekday":
		return getter(t, name, func() value.Value { return value.Int(daysSinceMonday(t.Time) + 1) })
	case "ctime":
		return getter(t, name, func() value.Value { return value.Str(t.Format(time.ANSIC)) })
	case "timestamp":
		return getter(t, name, func() value.Value { return value.Float(clockIn(t.Time, time.Local).UnixMicro()) / 1e6 })
	case "date":
		return getter(t, name, func() value.Value { return dateOf(t.Time) })
	case "time":
		return getter(t, name, func() value.Value { return clockOf(t.Time) })
	case "toordinal":
		return getter(t, name, func() value.Value { return value.Int(dateOf(t.Time) + ordinalOf1970) })
	case "isoformat":
		return bind(t, name, t, dateTimeISO)
	case "strftime":
		return bind(t, name, t, dateTimeFormat)
	case "replace":
		return bind(t, name, t, dateTimeReplace)
	}
	return nil
}

func daysSinceMonday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

// clockIn returns the moment when the clocks of a zone read as t does.
func clockIn(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

func dateTimeISO(t value.DateTime, c call) (value.Value, error) {
	separator, precision := "T", "auto"
	if err := c.unpack("sep?", &separator, "timespec?", &precision); err != nil {
		return nil, err
	}
	date, clock, _ := strings.Cut(value.String(t), " ")
	if precision != "auto" {
		layout, ok := map[string]string{
			"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
		}[precision]
		if !ok {
			return nil, ValueError("Unknown timespec value")
		}
		clock = t.Format(layout)
	}
	return value.Str(date + separator + clock), nil
}

func dateTimeFormat(t value.DateTime, c call) (value.Value, error) {
	var format string
	err := c.unpack("format", &format)
	return value.Str(Strftime(t.Time, format)), err
}

func dateTimeReplace(t value.DateTime, c call) (value.Value, error) {
	year, month, day, micro := t.Year(), int(t.Month()), t.Day(), t.Nanosecond()/1000
	hour, minute, second := t.Clock()
	if err := c.unpack("year?", &year, "month?", &month, "day?", &day,
		"hour?", &hour, "minute?", &minute, "second?", &second, "microsecond?", &micro); err != nil {
		return nil, err
	}
	changed := time.Date(year, time.Month(month), day, hour, minute, second, micro*1000, time.UTC)
	if wanted := fmt.Sprintf("%04d-%02d-%02d %02d:%02d:%02d", year, month, day, hour, minute, second); changed.Format(time.DateTime) != wanted {
		return nil, ValueError("there is no such time as %s", wanted)
	}
	return value.DateTime{Time: changed}, nil
}

// duration is Python's timedelta, in microseconds.
type duration int64

const (
	microsPerSecond = 1_000_000
	microsPerDay    = 86400 * microsPerSecond
)

// timeArithmetic returns a sum or difference of times and durations, or nil.
func timeArithmetic(op Op, a, b value.Value) value.Value {
	if op != Add && op != Sub {
		return nil
	}
	if result := dateArithmetic(op, a, b); result != nil {
		return result
	}
	micros := func(t value.DateTime) int64 { return clockIn(t.Time, time.UTC).UnixMicro() }
	start, isTime := a.(value.DateTime)
	switch b := b.(type) {
	case value.DateTime:
		if isTime && op == Sub {
			return duration(micros(start) - micros(b))
		} else if _, ok := a.(duration); ok && op == Add {
			return timeArithmetic(op, b, a)
		}
	case duration:
		if op == Sub {
			b = -b
		}
		if isTime {
			return value.DateTime{Time: time.UnixMicro(micros(start) + int64(b)).UTC()}
		} else if d, ok := a.(duration); ok {
			return d + b
		}
	}
	return nil
}

func (duration) TypeName() string { return "datetime.timedelta" }

func (d duration) Truth() bool { return d != 0 }

// split returns Python's parts of d, of which only the days can be negative.
func (d duration) split() (days, seconds, micros int64) {
	days, rest := int64(d)/microsPerDay, int64(d)%microsPerDay
	if rest < 0 {
		days, rest = days-1, rest+microsPerDay
	}
	return days, rest / microsPerSecond, rest % microsPerSecond
}

func (d duration) String() string {
	days, seconds, micros := d.split()
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if days != 0 {
		text = fmt.Sprintf("%d day%s, %s", days, plural(int(max(days, -days))), text)
	}
	if micros != 0 {
		text += fmt.Sprintf(".%06d", micros)
	}
	return text
}

func (d duration) Attr(name string) value.Value {
	switch days, seconds, micros := d.split(); name {
	case "days":
		return value.Int(days)
	case "seconds":
		return value.Int(seconds)
	case "microseconds":
		return value.Int(micros)
	case "total_seconds":
		return getter(d, name, func() value.Value { return value.Float(d) / microsPerSecond })
	}
	return nil
}
