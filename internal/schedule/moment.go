package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"pinch/internal/value"
)

// A moment is a local time as people write it. As with dateutil, the parts of the date that are left out are today's,
// which is what makes "5pm" daily and "Monday 5pm" weekly.
type moment struct {
	year, month, day int // 0 if left out
	weekday          time.Weekday
	hasWeekday       bool
	clock            time.Duration
}

var (
	clockPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(\d{1,2})(?::(\d\d?)(?::(\d\d?)(?:\.\d+)?)?(?: *([ap])\.?m\b\.?)?| *([ap])\.?m\b\.?)`)
	})
	datePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(\d+)[-/.](\d+)[-/.](\d+)|(\d{4})(\d\d)(\d\d))t?$`)
	})
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:(\d{4})|(\d\d?)(?:st|nd|rd|th)?)$`) })
)

// CheckTime says why a value is no time that "when" takes.
func CheckTime(v value.Value) error {
	_, err := parseMoment(v)
	return err
}

func parseMoment(v value.Value) (moment, error) {
	if exact, ok := v.(value.DateTime); ok {
		return momentAt(civil(exact.Time)), nil
	}
	text, ok := v.(value.Str)
	if !ok {
		return moment{}, fmt.Errorf("%s is not text: put a time such as '17:00' in quotes", value.Repr(value.OrNone(v)))
	}
	var m moment
	if !m.read(strings.ToLower(string(text))) {
		return m, fmt.Errorf("%q is not a local time such as '5:00pm', 'Monday 17:00' or '2030-01-31 17:00'", text)
	}
	return m, nil
}

func momentAt(reading time.Time) moment {
	return moment{year: reading.Year(), month: int(reading.Month()), day: reading.Day(), clock: reading.Sub(reading.Truncate(day))}
}

func (m *moment) read(text string) bool {
	if strings.Trim(text, " ,") == "" {
		return false
	}
	if clock := clockPattern().FindStringSubmatch(text); clock != nil {
		if !m.readClock(number(clock[1]), number(clock[2]), number(clock[3]), clock[4]+clock[5]) {
			return false
		}
		text = strings.Replace(text, clock[0], " ", 1)
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		if !m.readWord(strings.TrimSuffix(word, ".")) {
			return false
		}
	}
	const leapYear = 2000
	return m.month <= 12 && m.day <= daysIn(cmp.Or(m.year, leapYear), time.Month(cmp.Or(m.month, 1)))
}

func (m *moment) readClock(hour, minute, second int, half string) bool {
	if hour > 23 || minute > 59 || second > 59 || (half == "a" && hour > 12) {
		return false
	}
	if half != "" {
		hour %= 12
	}
	if half == "p" {
		hour += 12
	}
	m.clock = time.Duration(hour*3600+minute*60+second) * time.Second
	return true
}

func (m *moment) readWord(word string) bool {
	if weekday, ok := weekdayNamed(word); ok && !m.hasWeekday {
		m.weekday, m.hasWeekday = time.Weekday(weekday), true
		return true
	}
	if month, ok := monthNamed(word); ok {
		return fill(&m.month, month)
	}
	if parts := datePattern().FindStringSubmatch(word); parts != nil {
		return m.readDate(parts[1]+parts[4], parts[2]+parts[5], parts[3]+parts[6])
	}
	if parts := numberPattern().FindStringSubmatch(word); parts != nil && parts[1] != "" {
		return fill(&m.year, number(parts[1]))
	} else if parts != nil {
		return fill(&m.day, number(parts[2]))
	}
	return word == "at" || word == "on" || word == "of"
}

// readDate takes the month before the day, unless it cannot be one.
func (m *moment) readDate(first, second, third string) bool {
	year, month, dayOfMonth := first, second, third
	if len(first) != 4 {
		year, month, dayOfMonth = third, first, second
		if number(month) > 12 {
			month, dayOfMonth = dayOfMonth, month
		}
	}
	return len(year) == 4 && fill(&m.year, number(year)) && fill(&m.month, number(month)) && fill(&m.day, number(dayOfMonth))
}

// fill sets a part of a date, which may be given only once.
func fill(part *int, n int) bool {
	free := *part == 0
	*part = n
	return free && n > 0
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns match only digits, and none means 0
	return n
}

func weekdayNamed(word string) (int, bool) {
	return named(word, 0, 6, func(i int) string { return time.Weekday(i).String() })
}

func monthNamed(word string) (int, bool) {
	return named(word, 1, 12, func(i int) string { return time.Month(i).String() })
}

func named(word string, first, last int, name func(int) string) (int, bool) {
	for i := first; i <= last; i++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(name(i)), strings.ToLower(word)) {
			return i, true
		}
	}
	return 0, false
}

// on returns the time that m means on the day of now.
func (m moment) on(now time.Time) time.Time { return instant(m.reading(now), now.Location()) }

func (m moment) reading(today time.Time) time.Time {
	year, month := cmp.Or(m.year, today.Year()), cmp.Or(time.Month(m.month), today.Month())
	date := time.Date(year, month, min(cmp.Or(m.day, today.Day()), daysIn(year, month)), 0, 0, 0, 0, time.UTC)
	if m.hasWeekday && m.day == 0 {
		date = date.AddDate(0, 0, int(m.weekday-date.Weekday()+7)%7)
	}
	return date.Add(m.clock)
}

// next returns the first time after now that m comes to mean, or the zero time.
func (m moment) next(now time.Time) time.Time {
	for days := range 367 {
		if t := instant(m.reading(civil(now).AddDate(0, 0, days)), now.Location()); t.After(now) {
			return t
		}
	}
	return time.Time{}
}
