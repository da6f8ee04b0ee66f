// Package timezonemod is Salt's timezone execution module for Linux.
package timezonemod

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

const (
	localtime   = "/etc/localtime"
	zoneinfo    = "/usr/share/zoneinfo/"
	debianZone  = "/etc/timezone"
	debianClock = "/etc/default/rcS"
	redHatClock = "/etc/sysconfig/clock"
	adjtime     = "/etc/adjtime"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get_hwclock", getHwclock),
		module.Def("get_offset", getOffset),
		module.Def("get_zone", getZone),
		module.Def("get_zonecode", getZonecode),
		module.Def("set_hwclock", setHwclock),
		module.Def("set_zone", setZone),
		module.Def("zone_compare", zoneCompare),
	}
}

func hasTimedatectl() bool { return host.Which("timedatectl") != "" }

// status returns the first word after one of the labels in what timedatectl prints.
func status(ctx context.Context, env *module.Env, labels ...string) (string, error) {
	out, err := systool.Run(ctx, env, "timedatectl")
	if err != nil {
		return "", err
	}
	if out.Code != 0 {
		return "", module.Errorf("timedatectl failed: %s", out.Stderr)
	}
	for line := range strings.Lines(out.Stdout) {
		for _, label := range labels {
			if rest, ok := strings.CutPrefix(strings.TrimSpace(line), label+": "); ok {
				return strings.Fields(rest)[0], nil
			}
		}
	}
	return "", module.Errorf("Failed to parse timedatectl output: %s", out.Stdout)
}

// getZone returns the name of the host's time zone, such as America/Denver.
func getZone(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	if hasTimedatectl() {
		zone, err := status(ctx, env, "Time zone", "Timezone")
		return value.Str(zone), err
	}
	if zone, ok := systool.Setting(redHatClock, "ZONE"); ok {
		return value.Str(cmp.Or(zone, "UTC")), nil
	}
	if data, err := os.ReadFile(debianZone); err == nil {
		return value.Str(bytes.TrimSpace(data)), nil
	}
	target, _ := os.Readlink(localtime)
	if _, zone, ok := strings.Cut(target, "/zoneinfo/"); ok {
		return value.Str(zone), nil
	}
	return nil, module.Errorf("Unable to get timezone")
}

// getZonecode returns the zone's abbreviation at this moment, such as MDT.
func getZonecode(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	text, err := systool.Text(ctx, env, "date", "+%Z")
	return value.Str(text), err
}

// getOffset returns the zone's offset from UTC at this moment, such as -0600.
func getOffset(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	text, err := systool.Text(ctx, env, "date", "+%z")
	return value.Str(text), err
}

type zoneArgs struct {
	Timezone string `salt:"timezone"`
}

// setZone changes the host's time zone. Running services keep the old one until they are restarted.
func setZone(ctx context.Context, env *module.Env, a zoneArgs) (value.Value, error) {
	zonePath := zoneinfo + a.Timezone
	if info, err := os.Stat(zonePath); err != nil || info.IsDir() || !filepath.IsLocal(a.Timezone) {
		env.SetRetcode(1)
		return value.Str("Zone does not exist: " + zonePath), nil
	}
	if hasTimedatectl() {
		// It fails where systemd does not run, and the files below then do the work.
		if _, err := systool.Probe(ctx, env, "timedatectl", "set-timezone", a.Timezone); err != nil {
			return nil, err
		}
	}
	if err := fileops.Symlink(zonePath, localtime); err != nil {
		return nil, err
	}
	var err error
	switch systool.Family(env) {
	case "RedHat":
		err = systool.ChangeSetting(redHatClock, "ZONE", strconv.Quote(a.Timezone), false)
	case "Suse":
		err = systool.ChangeSetting(redHatClock, "TIMEZONE", strconv.Quote(a.Timezone), false)
	case "Debian", "Gentoo":
		err = host.WriteFile(debianZone, []byte(a.Timezone+"\n"), host.WriteOptions{FollowSymlinks: true})
	}
	return value.Bool(true), err
}

// zoneCompare reports whether the host is in a zone. If the host's zone has no known name, their rules are compared.
func zoneCompare(ctx context.Context, env *module.Env, a zoneArgs) (value.Value, error) {
	if zone, err := getZone(ctx, env, module.NoArgs{}); err == nil {
		return value.Bool(zone == value.Str(a.Timezone)), nil
	}
	current, err := os.ReadFile(localtime)
	if err != nil {
		return nil, module.Errorf("Failed to read %s to determine current timezone: %s", localtime, module.Strerror(err))
	}
	wanted, err := os.ReadFile(zoneinfo + a.Timezone)
	if err != nil {
		return nil, module.Invalidf("Can't find a local timezone %q", a.Timezone)
	}
	return value.Bool(bytes.Equal(current, wanted)), nil
}

func clockName(utc bool) value.Value {
	if utc {
		return value.Str("UTC")
	}
	return value.Str("localtime")
}

// getHwclock returns what the hardware clock keeps, UTC or localtime, or None if nothing says.
func getHwclock(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	if hasTimedatectl() {
		local, err := status(ctx, env, "RTC in local TZ")
		return clockName(local != "yes"), err
	}
	if utc, ok := systool.Setting(debianClock, "UTC"); ok {
		return clockName(strings.EqualFold(utc, "yes")), nil
	}
	if data, err := os.ReadFile(adjtime); err == nil {
		text := strings.TrimSpace(string(data))
		return value.Str(text[strings.LastIndex(text, "\n")+1:]), nil
	}
	if _, err := os.Stat("/dev/rtc"); err == nil {
		return nil, module.Errorf("Unable to get hwclock timezone from %s", adjtime)
	}
	return value.None, nil
}

type clockArgs struct {
	Clock string `salt:"clock"`
}

// setHwclock says whether the hardware clock keeps UTC or localtime.
func setHwclock(ctx context.Context, env *module.Env, a clockArgs) (value.Value, error) {
	if hasTimedatectl() {
		out, err := systool.Run(ctx, env, "timedatectl", "set-local-rtc", strconv.FormatBool(a.Clock == "localtime"))
		return value.Bool(out.Code == 0), err
	}
	switch a.Clock {
	case "UTC":
		return value.Bool(true), systool.ChangeSetting(debianClock, "UTC", "yes", false)
	case "localtime":
		return value.Bool(true), systool.ChangeSetting(debianClock, "UTC", "no", false)
	}
	return nil, module.Invalidf("Only 'UTC' and 'localtime' are allowed")
}
