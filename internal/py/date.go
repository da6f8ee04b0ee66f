package py

import (
	"fmt"
	"strings"
	"time"

	"pinch/internal/value"
)

// date is Python's date, in days since 1970.
type date int64

// clock is Python's time, in microseconds since midnight.
type clock int64

const ordinalOf1970 = 719163

// timeCount is a value whose order, among those of its type, is that of a number.
type timeCount interface{ count() int64 }

func (d date) count() int64     { return int64(d) }
func (c clock) count() int64    { return int64(c) }
func (d duration) count() int64 { return int64(d) }

func dateOf(t time.Time) date {
	days, _, _ := duration(clockIn(t, time.UTC).UnixMicro()).split()
	return date(days)
}

func clockOf(t time.Time) clock {
	return clock(clockIn(t, time.UTC).UnixMicro() - int64(dateOf(t))*microsPerDay)
}

func (d date) midnight() value.DateTime {
	return value.DateTime{Time: time.UnixMicro(int64(d) * microsPerDay).UTC()}
}

// moment is c on the day that Python's strftime uses for it.
func (c clock) moment() value.DateTime {
	return value.DateTime{Time: time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(c) * time.Microsecond)}
}

func (date) TypeName() string  { return "datetime.date" }
func (clock) TypeName() string { return "datetime.time" }

func (d date) String() string { return d.midnight().Format(time.DateOnly) }

func (c clock) String() string {
	_, text, _ := strings.Cut(value.String(c.moment()), " ")
	return text
}

func (d date) Repr() string {
	year, month, day := d.midnight().Date()
	return fmt.Sprintf("datetime.date(%d, %d, %d)", year, month, day)
}

func (c clock) Repr() string {
	return strings.Replace(value.Repr(c.moment()), "datetime(1900, 1, 1, ", "time(", 1)
}

func (d date) Attr(name string) value.Value {
	switch name {
	case "year", "month", "day", "weekday", "isoweekday", "toordinal", "ctime", "strftime":
		return dateTimeAttr(d.midnight(), name)
	case "isoformat":
		return getter(d, name, func() value.Value { return value.Str(d.String()) })
	case "replace":
		return bind(d, name, d, func(d date, c call) (value.Value, error) {
			changed, err := dateTimeReplace(d.midnight(), c)
			if err != nil {
				return nil, err
			}
			return dateOf(changed.(value.DateTime).Time), nil
		})
	}
	return nil
}

func (c clock) Attr(name string) value.Value {
	switch name {
	case "hour", "minute", "second", "microsecond", "tzinfo", "strftime":
		return dateTimeAttr(c.moment(), name)
	case "isoformat":
		return getter(c, name, func() value.Value { return value.Str(c.String()) })
	}
	return nil
}

// dateArithmetic returns a sum or difference that has a date in it, or nil. Only whole days of a duration count.
func dateArithmetic(op Op, a, b value.Value) value.Value {
	start, isDate := a.(date)
	switch b := b.(type) {
	case date:
		if isDate && op == Sub {
			return duration(start-b) * microsPerDay
		} else if _, ok := a.(duration); ok && op == Add {
			return dateArithmetic(op, b, a)
		}
	case duration:
		if days, _, _ := b.split(); isDate && op == Add {
			return start + date(days)
		} else if isDate {
			return start - date(days)
		}
	}
	return nil
}
