//go:build windows

// Package winpathmod is Salt's win_path module: the machine's PATH, as the registry keeps it.
package winpathmod

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/windows/registry"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
	"pinch/internal/winreg"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add", add),
		module.Def("exists", exists),
		module.Def("get_path", getPath),
		module.Def("rehash", rehash),
		module.Def("remove", remove),
	}
}

func split(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == ';' })
}

// machinePath returns the folders as they are written, with no variable expanded.
func machinePath() ([]string, error) {
	entry, err := winreg.Environment(true).Read("PATH")
	if errors.Is(err, winreg.ErrNoValue) {
		return nil, nil
	}
	return split(entry.Text()), err
}

func isSame(dir string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(pypath.Norm(other), pypath.Norm(dir)) }
}

// getPath lists the folders of the machine's PATH.
func getPath(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	dirs, err := machinePath()
	listed := value.NewList()
	for _, dir := range dirs {
		listed.Append(value.Str(pypath.Norm(dir)))
	}
	return listed, err
}

type existsArgs struct {
	Path string `salt:"path"`
}

// exists reports whether a folder is in the machine's PATH, in whatever case.
func exists(_ context.Context, _ *module.Env, a existsArgs) (value.Value, error) {
	dirs, err := machinePath()
	return value.Bool(slices.ContainsFunc(dirs, isSame(a.Path))), err
}

// rehash tells running programs to read the environment again. Services do so only after a reboot.
func rehash(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(winreg.Broadcast("Environment")), nil
}

type editParams struct {
	Others *value.Dict `salt:"**kwargs"`
	Rehash bool        `salt:"rehash,default=True"`
}

// edit changes the machine's PATH, and that of this job too.
func (p editParams) edit(change func([]string) []string) (value.Value, error) {
	for name := range p.Others.Fields() {
		if name != "rehash" && !strings.HasPrefix(name, "__") {
			return nil, module.Invalidf("The following keyword arguments are not valid: %s", name)
		}
	}
	before, err := machinePath()
	if err != nil {
		return nil, err
	}
	after := change(slices.Clone(before))
	changed := !slices.Equal(before, after)
	if changed {
		if err := winreg.Environment(true).Write(winreg.TextEntry("Path", registry.EXPAND_SZ, strings.Join(after, ";")), false); err != nil {
			return nil, err
		}
	}
	err = os.Setenv("PATH", strings.Join(change(split(os.Getenv("PATH"))), ";"))
	return value.Bool(!changed || !p.Rehash || winreg.Broadcast("Environment")), err
}

type addArgs struct {
	Path  string      `salt:"path"`
	Index value.Value `salt:"index,default=None"`
	editParams
}

// add puts a folder in the machine's PATH, at the end or at an index, to which it also moves one that is there.
// A negative index counts from the end.
func add(_ context.Context, _ *module.Env, a addArgs) (value.Value, error) {
	dir := pypath.Norm(a.Path)
	if dir == "." {
		return value.False, nil
	}
	if strings.Contains(dir, ";") { // it would be read back as several, and so be added again each time
		return nil, module.Invalidf("A folder in the PATH cannot have a semicolon: %s", a.Path)
	}
	index, err := strconv.Atoi(value.String(a.Index))
	anywhere := err != nil
	return a.edit(func(dirs []string) []string {
		at, entry := slices.IndexFunc(dirs, isSame(dir)), dir
		switch {
		case anywhere && at >= 0:
			return dirs
		case anywhere:
			return append(dirs, dir)
		case at >= 0:
			entry = dirs[at]
			dirs = slices.Delete(dirs, at, at+1)
		}
		if index < 0 {
			return slices.Insert(dirs, max(0, len(dirs)+1+index), entry)
		}
		return slices.Insert(dirs, min(index, len(dirs)), entry)
	})
}

type removeArgs struct {
	Path string `salt:"path"`
	editParams
}

// remove takes a folder out of the machine's PATH.
func remove(_ context.Context, _ *module.Env, a removeArgs) (value.Value, error) {
	return a.edit(func(dirs []string) []string { return slices.DeleteFunc(dirs, isSame(a.Path)) })
}
