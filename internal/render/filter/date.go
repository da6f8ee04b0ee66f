package filter

import (
	"math"
	"strconv"
	"strings"
	"time"

	"pinch/internal/py"
	"pinch/internal/value"
)

func formatDate(c call) (value.Value, error) {
	var date value.Value
	format := "%Y-%m-%d"
	if err := c.unpack("date?", &date, "format?", &format); err != nil {
		return nil, err
	}
	t, ok := timeOf(date)
	if !ok {
		return nil, py.ValueError("Unable to parse %s", value.String(date))
	}
	return value.Str(py.Strftime(t, format)), nil
}

func timeOf(date value.Value) (time.Time, bool) {
	if value.IsNone(date) {
		return time.Now(), true
	}
	if t, ok := date.(value.DateTime); ok {
		return t.Time, true
	}
	seconds, ok := value.AsFloat(date)
	if text, isText := date.(value.Str); isText {
		if t, ok := parseDate(strings.TrimSpace(string(text))); ok {
			return t, true
		}
		parsed, err := strconv.ParseFloat(strings.TrimPrefix(string(text), "@"), 64)
		seconds, ok = parsed, err == nil
	}
	return time.UnixMicro(int64(math.RoundToEven(seconds * 1e6))), ok && math.Abs(seconds) < 1e12
}

// parseDate reads the usual ways to write a date. Like Salt's timelib, it keeps the clock reading whatever the zone.
func parseDate(text string) (time.Time, bool) {
	for _, day := range []string{"2006-1-2", "2006/1/2", "1/2/2006", "2.1.2006", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"} {
		for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04:05", "T15:04:05Z07:00", " 15:04:05 -0700"} {
			if t, err := time.Parse(day+clock, strings.ReplaceAll(text, ",", "")); err == nil {
				return t, true
			}
		}
	}
	return parseRelative(strings.Fields(strings.ToLower(text)), time.Now().UTC().Truncate(time.Second))
}

// parseRelative reads "now", "tomorrow", "+2 days", "3 weeks ago" and the like.
func parseRelative(words []string, now time.Time) (time.Time, bool) {
	const day = 24 * time.Hour
	if len(words) == 1 {
		today := now.Truncate(day)
		t, ok := map[string]time.Time{"now": now, "today": today, "tomorrow": today.Add(day), "yesterday": today.Add(-day)}[words[0]]
		return t, ok
	}
	if len(words) != 2 && (len(words) != 3 || words[2] != "ago") {
		return now, false
	}
	count, err := strconv.Atoi(words[0])
	if len(words) == 3 {
		count = -count
	}
	t, ok := map[string]time.Time{
		"second": now.Add(time.Duration(count) * time.Second), "minute": now.Add(time.Duration(count) * time.Minute),
		"hour": now.Add(time.Duration(count) * time.Hour), "day": now.AddDate(0, 0, count), "week": now.AddDate(0, 0, 7*count),
		"month": now.AddDate(0, count, 0), "year": now.AddDate(count, 0, 0),
	}[strings.TrimSuffix(words[1], "s")]
	return t, ok && err == nil
}
