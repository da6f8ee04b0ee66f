package schedule

import "time"

// civil returns the reading of t's clock as a time in UTC, where every day has 24 hours.
func civil(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instant returns when the clocks of a zone first show a reading. For one that they skip, it is the end of the gap.
func instant(reading time.Time, zone *time.Location) time.Time {
	byOffsetAt := func(distance time.Duration) time.Time {
		_, offset := reading.Add(distance).In(zone).Zone()
		return reading.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	beforeChange, afterChange := byOffsetAt(-day), byOffsetAt(day)
	switch {
	case civil(beforeChange).Equal(reading):
		return beforeChange
	case civil(afterChange).Equal(reading):
		return afterChange
	}
	gapEnd, _ := beforeChange.ZoneBounds()
	return gapEnd
}

const day = 24 * time.Hour

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// earlier treats the zero time as never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
