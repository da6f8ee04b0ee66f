//go:build windows

package winsystemmod

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wincall"
	"pinch/internal/wininfo"
)

// localNow asks the system, since Go keeps the time zone that a process started with. The result's own zone means nothing.
func localNow() time.Time {
	var t windows.Systemtime
	_, _, _ = wininfo.Kernel32("GetLocalTime").Call(uintptr(unsafe.Pointer(&t))) // it cannot fail
	return time.Date(int(t.Year), time.Month(t.Month), int(t.Day), int(t.Hour), int(t.Minute), int(t.Second), 0, time.UTC)
}

// getSystemTime returns the local time, such as "01:30:00 PM".
func getSystemTime(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str(localNow().Format("03:04:05 PM")), nil
}

// getSystemDate returns the local date as month/day/year.
func getSystemDate(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str(localNow().Format("01/02/2006")), nil
}

type dateTimeArgs struct {
	Years   *int `salt:"years,default=None"`
	Months  *int `salt:"months,default=None"`
	Days    *int `salt:"days,default=None"`
	Hours   *int `salt:"hours,default=None"`
	Minutes *int `salt:"minutes,default=None"`
	Seconds *int `salt:"seconds,default=None"`
}

// setSystemDateTime sets the given parts of the local date and time.
func setSystemDateTime(_ context.Context, _ *module.Env, a dateTimeArgs) (value.Value, error) {
	t := a.over(localNow())
	err := host.WithPrivileges([]string{"SeSystemtimePrivilege"}, func() error {
		// Windows applies the daylight saving time of the moment before, so only a second call is sure to be right.
		return cmp.Or(wincall.Bool("kernel32.dll", "SetLocalTime", &t), wincall.Bool("kernel32.dll", "SetLocalTime", &t))
	})
	if err != nil {
		return nil, module.Errorf("Failed to set local time: %v", err)
	}
	return value.True, nil
}

// over fills in what is not given. A number that does not fit becomes one that the system refuses.
func (a dateTimeArgs) over(now time.Time) windows.Systemtime {
	or := func(given *int, current int) uint16 {
		if given == nil {
			return uint16(current)
		}
		return uint16(min(uint(*given), 0xffff))
	}
	return windows.Systemtime{
		Year: or(a.Years, now.Year()), Month: or(a.Months, int(now.Month())), Day: or(a.Days, now.Day()),
		Hour: or(a.Hours, now.Hour()), Minute: or(a.Minutes, now.Minute()), Second: or(a.Seconds, now.Second()),
	}
}

type timeArgs struct {
	Time string `salt:"newtime"`
}

// setSystemTime sets the time of day from a text such as 13:30 or 1:30:00 PM, and returns False for any other.
func setSystemTime(ctx context.Context, env *module.Env, a timeArgs) (value.Value, error) {
	parts, ok := parseTime(a.Time)
	if !ok {
		return value.False, nil
	}
	return setSystemDateTime(ctx, env, parts)
}

type dateArgs struct {
	Date string `salt:"newdate"`
}

// setSystemDate sets the date from a text such as 2030-12-31 or 12/31/30, and returns False for any other.
func setSystemDate(ctx context.Context, env *module.Env, a dateArgs) (value.Value, error) {
	parts, ok := parseDate(a.Date)
	if !ok {
		return value.False, nil
	}
	return setSystemDateTime(ctx, env, parts)
}

func parseTime(text string) (dateTimeArgs, bool) {
	t, ok := parse(strings.ToUpper(text), "3:4:5 PM", "3:4 PM", "15:4:5", "15:4")
	return dateTimeArgs{Hours: new(t.Hour()), Minutes: new(t.Minute()), Seconds: new(t.Second())}, ok
}

func parseDate(text string) (dateTimeArgs, bool) {
	t, ok := parse(text, "2006-1-2", "1-2-2006", "1-2-06", "1/2/2006", "1/2/06", "2006/1/2")
	return dateTimeArgs{Years: new(t.Year()), Months: new(int(t.Month())), Days: new(t.Day())}, ok
}

func parse(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// startTimeService starts the service that keeps the clock right.
func startTimeService(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "service.start", "w32time")
}

// stopTimeService stops the service that keeps the clock right.
func stopTimeService(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "service.stop", "w32time")
}
