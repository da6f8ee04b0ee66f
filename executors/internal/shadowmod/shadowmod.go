// Package shadowmod is Salt's shadow execution module for Linux.
package shadowmod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("default_hash", defaultHash),
		module.Def("del_password", delPassword),
		module.Def("gen_password", genPassword),
		module.Def("info", info),
		module.Def("list_users", listUsers),
		module.Def("lock_password", lockPassword),
		module.Def("set_date", setDate),
		module.Def("set_expire", setExpire),
		module.Def("set_inactdays", setInactdays),
		module.Def("set_maxdays", setMaxdays),
		module.Def("set_mindays", setMindays),
		module.Def("set_password", setPassword),
		module.Def("set_warndays", setWarndays),
		module.Def("unlock_password", unlockPassword),
	}
}

type rootParam struct {
	Root string `salt:"root,default=None"`
}

type userArgs struct {
	Name string `salt:"name"`
	rootParam
}

// info returns a user's hash and ageing rules, with -1 for a rule that is not set. For an unknown user all is "".
func info(_ context.Context, _ *module.Env, a userArgs) (value.Value, error) {
	entry, err := find(a.Root, a.Name)
	if entry == nil {
		entry = value.NewDict()
		for _, key := range entryKeys() {
			entry.Set(key, "")
		}
	}
	return entry, err
}

// listUsers returns the sorted names in the shadow file.
func listUsers(_ context.Context, _ *module.Env, a rootParam) (value.Value, error) {
	lines, err := readShadow(a.Root)
	var names []string
	for _, fields := range lines {
		names = append(names, fields[0])
	}
	slices.Sort(names)
	return value.Of(names), err
}

func entryKeys() []string {
	return []string{"name", "passwd", "lstchg", "min", "max", "warn", "inact", "expire"}
}

// find returns nil for a user without an entry.
func find(root, name string) (*value.Dict, error) {
	lines, err := readShadow(root)
	at := slices.IndexFunc(lines, func(fields []string) bool { return fields[0] == name })
	if at < 0 {
		return nil, err
	}
	keys := entryKeys()
	fields := append(lines[at], make([]string, len(keys))...)
	entry := value.DictOf(keys[0], fields[0], keys[1], fields[1])
	for i := 2; i < len(keys); i++ {
		days, err := strconv.Atoi(fields[i])
		if fields[i] == "" {
			days = -1
		} else if err != nil {
			return nil, module.Errorf("%s: field %d of the entry for '%s' is not a number", shadowPath(root), i+1, name)
		}
		entry.Set(keys[i], days)
	}
	return entry, nil
}

func shadowPath(root string) string { return filepath.Join(root, "/etc/shadow") }

func readShadow(root string) ([][]string, error) {
	content, err := os.ReadFile(shadowPath(root))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, module.Errorf("%s", module.OSErrorText(err))
	}
	var lines [][]string
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, strings.Split(line, ":"))
		}
	}
	return lines, nil
}
