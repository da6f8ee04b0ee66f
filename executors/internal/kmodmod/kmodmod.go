// Package kmodmod is Salt's kmod execution module.
package kmodmod

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("available", available),
		module.Def("check_available", checkAvailable),
		module.Def("is_loaded", isLoaded),
		module.Def("load", load),
		module.Def("lsmod", lsmod),
		module.Def("mod_list", modList),
		module.Def("remove", remove),
	}
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

func availableNames(env *module.Env) []string {
	dir := "/lib/modules/" + env.Grains.GetStr("kernelrelease")
	builtIn, _ := os.ReadFile(dir + "/modules.builtin") // a container has none
	var names []string
	for _, file := range strings.Fields(string(builtIn)) {
		names = append(names, strings.TrimSuffix(path.Base(file), ".ko"))
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if name, _, ok := strings.Cut(path.Base(file), ".ko"); ok && err == nil && !entry.IsDir() {
			names = append(names, strings.ReplaceAll(name, "-", "_"))
		}
		return nil
	})
	slices.Sort(names)
	return names
}

// available returns the modules of the running kernel, the built-in ones too.
func available(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return value.Of(availableNames(env)), nil
}

type modArgs struct {
	Mod string `salt:"mod"`
}

// checkAvailable reports whether the running kernel has a module.
func checkAvailable(_ context.Context, env *module.Env, a modArgs) (value.Value, error) {
	return value.Bool(slices.Contains(availableNames(env), a.Mod)), nil
}

func loadedRows(ctx context.Context, env *module.Env) ([][]string, error) {
	out, err := systool.RunInstalled(ctx, env, "lsmod")
	var rows [][]string
	for line := range strings.Lines(out.Stdout) {
		if row := strings.Fields(line); len(row) > 2 && row[0] != "Module" {
			rows = append(rows, row)
		}
	}
	return rows, err
}

func loadedNames(ctx context.Context, env *module.Env) ([]string, error) {
	rows, err := loadedRows(ctx, env)
	var names []string
	for _, row := range rows {
		names = append(names, row[0])
	}
	return sortedSet(names), err
}

// lsmod returns the loaded modules, each with its size and the modules that use it.
func lsmod(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	rows, err := loadedRows(ctx, env)
	modules := value.NewList()
	for _, row := range rows {
		var users []string
		if len(row) > 3 {
			users = strings.Split(row[3], ",")
		}
		modules.Append(value.DictOf("size", row[1], "module", row[0], "depcount", row[2], "deps", users))
	}
	return modules, err
}

type listArgs struct {
	OnlyPersist bool `salt:"only_persist,default=False"`
}

// modList returns the names of the loaded modules, or with only_persist those that kmod.load has listed for boot.
func modList(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
	if a.OnlyPersist {
		return value.Of(persistedNames(env)), nil
	}
	names, err := loadedNames(ctx, env)
	return value.Of(names), err
}

// isLoaded reports whether a module is loaded.
func isLoaded(ctx context.Context, env *module.Env, a modArgs) (value.Value, error) {
	names, err := loadedNames(ctx, env)
	return value.Bool(slices.Contains(names, a.Mod)), err
}

func without(names, others []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(others, name) })
}

type loadArgs struct {
	modArgs
	Persist bool `salt:"persist,default=False"`
}

// begin returns the module's name with its parameters, and the modules that are loaded.
func (a loadArgs) begin(ctx context.Context, env *module.Env) (words, loaded []string, err error) {
	if words, err = host.SplitWords(a.Mod); err != nil || len(words) == 0 || systool.OneLine(a.Mod) != nil {
		return nil, nil, module.Invalidf("%q is not the name of a kernel module", a.Mod)
	}
	loaded, err = loadedNames(ctx, env)
	return words, loaded, err
}

// load loads a module, and with persist lists it for boot. It returns the modules that it added, or modprobe's complaint.
func load(ctx context.Context, env *module.Env, a loadArgs) (value.Value, error) {
	words, before, err := a.begin(ctx, env)
	if err != nil {
		return nil, err
	}
	if out, err := systool.RunInstalled(ctx, env, "modprobe", words...); err != nil || out.Code != 0 {
		return value.Str("Error loading module " + a.Mod + ": " + out.Stderr), err
	}
	after, err := loadedNames(ctx, env)
	if err != nil {
		return nil, err
	}
	added, name := without(after, before), words[0]
	if a.Persist && !slices.Contains(persistedNames(env), name) && slices.Contains(availableNames(env), name) {
		_, err = systool.Edit(bootFile(env), func(text string) string { return withModule(text, a.Mod) })
		added = append(added, name)
	}
	return value.Of(sortedSet(added)), err
}

type removeArgs struct {
	loadArgs
	Comment bool `salt:"comment,default=True"`
}

// remove unloads a module. With persist its line for boot is commented out, or without comment deleted.
// It returns the modules that it removed, or rmmod's complaint.
func remove(ctx context.Context, env *module.Env, a removeArgs) (value.Value, error) {
	words, before, err := a.begin(ctx, env)
	if err != nil {
		return nil, err
	}
	name := words[0]
	unlist := a.Persist && slices.Contains(persistedNames(env), name)
	if !unlist || slices.Contains(before, strings.ReplaceAll(name, "-", "_")) {
		if out, err := systool.RunInstalled(ctx, env, "rmmod", words...); err != nil || out.Code != 0 {
			return value.Str("Error removing module " + a.Mod + ": " + out.Stderr), err
		}
	}
	after, err := loadedNames(ctx, env)
	if err != nil {
		return nil, err
	}
	removed := without(before, after)
	if unlist {
		_, err = systool.Edit(bootFile(env), func(text string) string { return withoutModule(text, name, a.Comment) })
		removed = append(removed, name)
	}
	return value.Of(sortedSet(removed)), err
}
