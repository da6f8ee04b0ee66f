package systemmod

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

type zoneArgs struct {
	Offset value.Value `salt:"utc_offset,default=None"`
}

// now returns the time at the offset, or the local time without one.
func (a zoneArgs) now() (time.Time, error) {
	if value.IsNone(a.Offset) {
		return time.Now(), nil
	}
	// A number is refused: YAML has read -0500 as octal.
	text, _ := value.AsText(a.Offset)
	if !regexp.MustCompile(`^[+-]?\d{4}$`).MatchString(text) {
		return time.Time{}, module.Invalidf("Invalid UTC offset")
	}
	offset, _ := strconv.Atoi(text)
	return time.Now().In(time.FixedZone("", offset/100*3600+offset%100*60)), nil
}

func (a zoneArgs) show(layout string) (value.Value, error) {
	now, err := a.now()
	return value.Str(now.Format(layout)), err
}

// getSystemTime returns the time, such as "03:04:05 PM", in the host's zone or at an offset such as '-0500'.
func getSystemTime(_ context.Context, _ *module.Env, a zoneArgs) (value.Value, error) {
	return a.show("03:04:05 PM")
}

// getSystemDate returns the date, such as "Tue 12/31/2030", in the host's zone or at an offset.
func getSystemDate(_ context.Context, _ *module.Env, a zoneArgs) (value.Value, error) {
	return a.show("Mon 01/02/2006")
}

// getSystemDateTime returns the date and time, such as "2030-12-31 15:04:05", in the host's zone or at an offset.
func getSystemDateTime(_ context.Context, _ *module.Env, a zoneArgs) (value.Value, error) {
	return a.show(time.DateTime)
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

type setTimeArgs struct {
	Time string `salt:"newtime"`
	zoneArgs
}

// setSystemTime sets the clock to a time of today, such as '15:04' or '3:04:05 PM'. It returns False for any other text.
func setSystemTime(ctx context.Context, env *module.Env, a setTimeArgs) (value.Value, error) {
	t, ok := parseAny(a.Time, "3:4:5 PM", "3:4 PM", "15:4:5", "15:4")
	if !ok {
		return value.False, nil
	}
	return setSystemDateTime(ctx, env, setArgs{Hour: new(t.Hour()), Minute: new(t.Minute()), Second: new(t.Second()), zoneArgs: a.zoneArgs})
}

type setDateArgs struct {
	Date string `salt:"newdate"`
	zoneArgs
}

// setSystemDate sets the clock to a date such as 2030-12-31 or 12/31/30, and keeps the time of day.
func setSystemDate(ctx context.Context, env *module.Env, a setDateArgs) (value.Value, error) {
	t, ok := parseAny(a.Date, "2006-1-2", "1-2-2006", "1-2-06", "1/2/2006", "1/2/06", "2006/1/2")
	if !ok {
		return nil, module.Invalidf("Invalid date format")
	}
	return setSystemDateTime(ctx, env, setArgs{Year: new(t.Year()), Month: new(int(t.Month())), Day: new(t.Day()), zoneArgs: a.zoneArgs})
}

type setArgs struct {
	Year   *int `salt:"years,default=None"`
	Month  *int `salt:"months,default=None"`
	Day    *int `salt:"days,default=None"`
	Hour   *int `salt:"hours,default=None"`
	Minute *int `salt:"minutes,default=None"`
	Second *int `salt:"seconds,default=None"`
	zoneArgs
}

// moment takes from the present what is not given.
func (a setArgs) moment() (time.Time, error) {
	now, err := a.now()
	if err != nil {
		return now, err
	}
	or := func(given *int, current int) int {
		if given != nil {
			return *given
		}
		return current
	}
	text := fmt.Sprintf("%04d-%02d-%02d %02d:%02d:%02d", or(a.Year, now.Year()), or(a.Month, int(now.Month())), or(a.Day, now.Day()),
		or(a.Hour, now.Hour()), or(a.Minute, now.Minute()), or(a.Second, now.Second()))
	moment, err := time.ParseInLocation(time.DateTime, text, now.Location())
	if err != nil {
		return moment, module.Invalidf("%s is not a date and time", text)
	}
	return moment, nil
}

// setSystemDateTime sets the given parts of the date and time, and then the hardware clock if there is one.
func setSystemDateTime(ctx context.Context, env *module.Env, a setArgs) (value.Value, error) {
	moment, err := a.moment()
	if err != nil {
		return nil, err
	}
	argv := []string{"date"}
	if !value.IsNone(a.Offset) {
		argv, moment = append(argv, "-u"), moment.UTC()
	}
	_, err = host.Tool(ctx, append(argv, moment.Format("010215042006.05"))...)
	if failed, ok := errors.AsType[*host.ExitError](err); ok {
		return nil, module.Errorf("date failed: %s", failed.Reason())
	} else if err != nil {
		return nil, err
	}
	if canSetHWClock(ctx) {
		if _, err := host.Tool(ctx, "hwclock", "--systohc"); err != nil {
			env.Log.Warn("Cannot set the hardware clock", "error", err)
		}
	}
	return value.True, nil
}

// hasSettableHWClock reports whether the host has a hardware clock that can be set.
func hasSettableHWClock(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	return value.Bool(canSetHWClock(ctx)), nil
}

func canSetHWClock(ctx context.Context) bool {
	_, err := host.Tool(ctx, "hwclock", "--test", "--systohc")
	return err == nil
}
