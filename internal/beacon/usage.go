package beacon

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// diskUsage reports the mounts that are at least as full as their limit.
type diskUsage []diskLimit

type diskLimit struct {
	mounts  *pyre.Regexp
	percent float64
}

func newDiskUsage(s settings) (watcher, error) {
	var limits diskUsage
	for pattern, given := range s.own().Fields() {
		percent, ok := number(given)
		if !ok {
			return nil, fmt.Errorf("Configuration for diskusage beacon: the limit of %s must be a percentage.", pattern)
		}
		mounts, err := mountPattern(pattern, runtime.GOOS == "windows")
		if err != nil {
			return nil, fmt.Errorf("Configuration for diskusage beacon: %s is not a regular expression: %w", pattern, err)
		}
		limits = append(limits, diskLimit{mounts, percent})
	}
	return limits, nil
}

// mountPattern lets a drive be written as c:\ too, which is no regular expression.
func mountPattern(pattern string, onWindows bool) (*pyre.Regexp, error) {
	pattern = strings.TrimSuffix(pattern, "$")
	if !onWindows {
		return pyre.Compile(pattern+"$", 0)
	}
	if strings.HasSuffix(pattern, `:\`) {
		pattern += `\`
	}
	return pyre.Compile("(?i)"+pattern+"$", 0)
}

func (limits diskUsage) poll(ctx context.Context, env *module.Env, emit emitFunc) error {
	mounts, err := mountPoints(ctx, env)
	if err != nil {
		return err
	}
	for _, limit := range limits {
		for _, mount := range mounts {
			if match, _ := limit.mounts.Match(mount); match == nil {
				continue
			}
			if percent, err := diskPercent(ctx, env, mount); err != nil {
				env.Log.Warn("Could not measure a mount", "mount", mount, "error", err)
			} else if percent >= limit.percent {
				emit(value.DictOf("diskusage", percent, "mount", mount))
			}
		}
	}
	return nil
}

// memUsage reports the percentage of memory in use when it is at least this.
type memUsage float64

func newMemUsage(s settings) (watcher, error) {
	if !s.Has("percent") {
		return nil, errors.New("Configuration for memusage beacon requires percent.")
	}
	percent, ok := number(s.Get("percent"))
	if !ok {
		return nil, errors.New("Configuration for memusage beacon: percent must be a percentage.")
	}
	return memUsage(percent), nil
}

func (limit memUsage) poll(ctx context.Context, env *module.Env, emit emitFunc) error {
	percent, err := memoryPercent(ctx, env)
	if err == nil && percent >= float64(limit) {
		emit(value.DictOf("memusage", percent))
	}
	return err
}
