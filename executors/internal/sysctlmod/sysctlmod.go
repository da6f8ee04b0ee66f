// Package sysctlmod is Salt's sysctl execution module for Linux.
package sysctlmod

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/textedit"
	"pinch/internal/value"
	"pinch/service"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("assign", assign),
		module.Def("default_config", defaultConfig),
		module.Def("get", get),
		module.Def("persist", persist),
		module.Def("show", show),
	}
}

// defaultConfig returns the file that sysctl.persist writes to unless it is given another.
func defaultConfig(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str(defaultFile()), nil
}

func defaultFile() string {
	if service.SystemdBooted() {
		return "/etc/sysctl.d/99-salt.conf"
	}
	return "/etc/sysctl.conf"
}

type showArgs struct {
	ConfigFile value.Value `salt:"config_file,default=False"`
}

// show returns all of the kernel's parameters, or those that config_file sets.
func show(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	settings := value.NewDict()
	if !value.Truth(a.ConfigFile) {
		out, err := systool.RunInstalled(ctx, env, "sysctl", "-a")
		for line := range strings.SplitSeq(out.Stdout, "\n") {
			if name, setting, ok := strings.Cut(line, " = "); ok {
				settings.Set(name, setting)
			}
		}
		return settings, err
	}
	data, err := os.ReadFile(value.String(a.ConfigFile))
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewList(), nil
	}
	if err != nil {
		env.Log.Error("Could not open sysctl file", "error", err)
		return value.None, nil
	}
	for line := range strings.Lines(string(data)) {
		if name, setting, ok := parseLine(line); ok {
			settings.Set(name, setting)
		}
	}
	return settings, nil
}

func parseLine(line string) (name, setting string, ok bool) {
	name, setting, ok = strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	return name, strings.TrimSpace(setting), ok && !strings.HasPrefix(name, "#")
}

type getArgs struct {
	Name string `salt:"name"`
}

// get returns the current value of a kernel parameter, or what sysctl says against the name.
func get(ctx context.Context, env *module.Env, a getArgs) (value.Value, error) {
	out, err := systool.RunInstalled(ctx, env, "sysctl", "-n", "--", a.Name)
	return value.Str(cmp.Or(out.Stdout, out.Stderr)), err
}

type assignArgs struct {
	Name  string      `salt:"name"`
	Value value.Value `salt:"value"`
}

// assign sets a kernel parameter until the next boot.
func assign(ctx context.Context, env *module.Env, a assignArgs) (value.Value, error) {
	if _, err := os.Stat("/proc/sys/" + strings.NewReplacer(".", "/", "/", ".").Replace(a.Name)); err != nil {
		return nil, module.Errorf("sysctl %s does not exist", a.Name)
	}
	wanted := value.String(a.Value)
	out, err := systool.RunInstalled(ctx, env, "sysctl", "-w", a.Name+"="+wanted)
	if err != nil {
		return nil, err
	}
	// Some releases of sysctl exit with 0 after a refusal.
	name, setting, _ := parseLine(out.Stdout)
	if out.Code != 0 || name != a.Name || !sameWords(setting, wanted) || strings.Contains(out.Stderr, "Invalid argument") {
		return nil, module.Errorf("sysctl -w failed: %s", cmp.Or(out.Stderr, out.Stdout))
	}
	return value.DictOf(name, setting), nil
}

func sameWords(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

type persistArgs struct {
	assignArgs
	Config string `salt:"config,default=None"`
}

// persist writes a kernel parameter to a config file and sets it. It returns "Updated" or "Already set".
func persist(ctx context.Context, env *module.Env, a persistArgs) (value.Value, error) {
	config, wanted := cmp.Or(a.Config, defaultFile()), strings.TrimRight(value.String(a.Value), "\n")
	if err := systool.OneLine(a.Name, wanted); err != nil {
		return nil, err
	}
	_, statErr := os.Stat(config)
	edited, err := systool.Edit(config, func(text string) string {
		if statErr != nil {
			text = "#\n# Kernel sysctl configuration\n#\n"
		}
		return withSetting(text, a.Name, wanted)
	})
	if err != nil {
		return nil, module.Errorf("Could not write to file: %s: %s", config, module.Strerror(err))
	}
	if !edited {
		current, err := get(ctx, env, getArgs{a.Name})
		if err != nil || sameWords(value.String(current), wanted) {
			return value.Str("Already set"), err
		}
	}
	_, err = assign(ctx, env, assignArgs{a.Name, value.Str(wanted)})
	return value.Str("Updated"), err
}

// withSetting corrects every line that names the parameter, since at boot the last one wins.
func withSetting(text, name, wanted string) string {
	found := false
	text = systool.MapLines(text, func(line string) string {
		key, setting, ok := parseLine(line)
		if !ok || key != name {
			return line
		}
		found = true
		if sameWords(setting, wanted) {
			return line
		}
		return name + " = " + wanted
	})
	if found {
		return text
	}
	return textedit.Append(text, name+" = "+wanted)
}
