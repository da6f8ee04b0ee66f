package mountmod

import (
	"context"
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

func readSwaps() (*value.Dict, error) {
	data, err := os.ReadFile("/proc/swaps")
	areas := value.NewDict()
	for line := range strings.Lines(string(data)) {
		if row := strings.Fields(line); len(row) > 4 && row[0] != "Filename" {
			areas.Set(row[0], value.DictOf("type", row[1], "size", row[2], "used", row[3], "priority", row[4]))
		}
	}
	return areas, err
}

// swapAt returns nil if the device or file is not in use.
func swapAt(name string) (*value.Dict, error) {
	areas, err := readSwaps()
	return areas.GetDict(systool.EscapeBlanks(name)), err
}

// swaps returns the type, size, use and priority of each active swap area.
func swaps(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return readSwaps()
}

type swaponArgs struct {
	Name     string `salt:"name"`
	Priority string `salt:"priority,default=None"`
}

// swapon activates a swap area. It returns its figures and whether it is new, or an empty dict if that failed.
func swapon(ctx context.Context, env *module.Env, a swaponArgs) (value.Value, error) {
	if stats, err := swapAt(a.Name); stats != nil || err != nil {
		return value.DictOf("stats", stats, "new", false), err
	}
	argv := []string{"swapon", a.Name}
	if a.Priority != "" {
		argv = append(argv, "-p", a.Priority)
	}
	if _, err := systool.Run(ctx, env, argv...); err != nil {
		return nil, err
	}
	stats, err := swapAt(a.Name)
	if stats == nil {
		return value.NewDict(), err
	}
	return value.DictOf("stats", stats, "new", true), nil
}

// swapoff deactivates a swap area and reports whether that worked. It returns None if the area was not active.
func swapoff(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	if stats, err := swapAt(a.Name); stats == nil {
		return value.None, err
	}
	if _, err := systool.Run(ctx, env, "swapoff", a.Name); err != nil {
		return nil, err
	}
	stats, err := swapAt(a.Name)
	return value.Bool(stats == nil), err
}
