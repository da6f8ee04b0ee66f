// Package alternativesmod is Salt's alternatives execution module.
package alternativesmod

import (
	"context"
	"errors"
	"os"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

const linkDir = "/etc/alternatives/"

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("auto", auto),
		module.Def("check_exists", checkExists),
		module.Def("check_installed", checkInstalled),
		module.Def("display", display).WithOutputter("txt"),
		module.Def("install", install).WithOutputter("txt"),
		module.Def("remove", remove).WithOutputter("txt"),
		module.Def("set", set),
		module.Def("show_current", showCurrent),
		module.Def("show_link", showLink),
	}
}

// Available says whether the host has an alternatives system.
func Available(*module.Env) error {
	if _, err := os.Stat(linkDir); err != nil {
		return errors.New("Cannot load alternatives module: /etc/alternatives dir not found")
	}
	return nil
}

func program(env *module.Env) string {
	if systool.Family(env) == "RedHat" {
		return "alternatives"
	}
	return "update-alternatives"
}

// answer is the tool's output, or its complaint.
func answer(out host.Output, err error) (value.Value, error) {
	if out.Code != 0 && out.Stderr != "" {
		return value.Str(out.Stderr), err
	}
	return value.Str(out.Stdout), err
}

type nameArgs struct {
	Name string `salt:"name"`
}

type pathArgs struct {
	nameArgs
	Path string `salt:"path"`
}

// display returns the tool's description of a group of alternatives.
func display(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return answer(systool.Probe(ctx, env, program(env), "--display", a.Name))
}

// showLink returns the main link of a group, or False if there is no such group.
func showLink(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	if systool.Family(env) == "RedHat" {
		// Red Hat's tool has no --query. The link is the second line of the group's record.
		record, _ := os.ReadFile("/var/lib/alternatives/" + a.Name)
		if lines := strings.Split(string(record), "\n"); len(lines) > 1 && lines[1] != "" {
			return value.Str(lines[1]), nil
		}
		return value.Bool(false), nil
	}
	out, err := systool.Probe(ctx, env, program(env), "--query", a.Name)
	for line := range strings.Lines(out.Stdout) {
		if link, ok := strings.CutPrefix(line, "Link:"); ok {
			return value.Str(strings.TrimSpace(link)), nil
		}
	}
	return value.Bool(false), err
}

// showCurrent returns the path that a group points to, or False if there is no such group.
func showCurrent(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	if path, err := os.Readlink(linkDir + a.Name); err == nil {
		return value.Str(path), nil
	}
	return value.Bool(false), nil
}

// checkExists reports whether a path is one of the alternatives of a group.
func checkExists(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	out, err := systool.Probe(ctx, env, program(env), "--display", a.Name)
	return value.Bool(strings.Contains("\n"+out.Stdout, "\n"+a.Path+" - ")), err
}

// checkInstalled reports whether a group points to a path.
func checkInstalled(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	current, err := showCurrent(ctx, env, a.nameArgs)
	return value.Bool(current == value.Str(a.Path)), err
}

type installArgs struct {
	Name     string `salt:"name"`
	Link     string `salt:"link"`
	Path     string `salt:"path"`
	Priority string `salt:"priority"`
}

// install adds a path to a group of alternatives, and returns what the tool said.
func install(ctx context.Context, env *module.Env, a installArgs) (value.Value, error) {
	return answer(systool.Run(ctx, env, program(env), "--install", a.Link, a.Name, a.Path, a.Priority))
}

// remove takes a path out of a group, and returns what the tool said.
func remove(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	return answer(systool.Run(ctx, env, program(env), "--remove", a.Name, a.Path))
}

// auto makes a group follow its highest priority, and returns what the tool said.
func auto(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return answer(systool.Run(ctx, env, program(env), "--auto", a.Name))
}

// set pins a group to one of its paths, and returns what the tool said.
func set(ctx context.Context, env *module.Env, a pathArgs) (value.Value, error) {
	return answer(systool.Run(ctx, env, program(env), "--set", a.Name, a.Path))
}
