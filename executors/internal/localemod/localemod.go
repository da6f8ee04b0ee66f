// Package localemod is Salt's locale execution module for Linux.
package localemod

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
	"pinch/service"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("avail", avail),
		module.Def("gen_locale", genLocale),
		module.Def("get_locale", getLocale),
		module.Def("list_avail", listAvail),
		module.Def("set_locale", setLocale),
	}
}

// listAvail returns the locales that are compiled on this host.
func listAvail(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	out, err := systool.Run(ctx, env, "locale", "-a")
	return value.Of(strings.Split(out.Stdout, "\n")), err
}

type localeArgs struct {
	Locale string `salt:"locale"`
}

// avail reports whether a locale is compiled, however its codeset is spelled.
func avail(ctx context.Context, env *module.Env, a localeArgs) (value.Value, error) {
	names, err := listAvail(ctx, env, module.NoArgs{})
	wanted := parseName(a.Locale).normal()
	return value.Bool(slices.ContainsFunc(value.Strings(names), func(name string) bool { return parseName(name).normal() == wanted })), err
}

// systemVariables returns LANG and the other NAME=value settings that localectl shows.
func systemVariables(ctx context.Context, env *module.Env) ([]string, error) {
	if host.Which("localectl") == "" {
		return nil, module.Errorf(`Unable to find "localectl"`)
	}
	out, err := systool.Run(ctx, env, "localectl", "status")
	if err != nil {
		return nil, err
	}
	_, rest, found := strings.Cut(out.Stdout, "System Locale:")
	if !found {
		return nil, module.Errorf(`Unable to parse result of "localectl": %s`, out.Stderr)
	}
	var variables []string
	for word := range strings.FieldsSeq(rest) {
		if !strings.Contains(word, "=") {
			break
		}
		variables = append(variables, word)
	}
	return variables, nil
}

// settingsFile is where the locale is kept on a host that does not run systemd.
func settingsFile(env *module.Env) (string, error) {
	switch systool.Family(env) {
	case "RedHat":
		return "/etc/sysconfig/i18n", nil
	case "Debian":
		return "/etc/default/locale", nil
	}
	return "", module.Errorf("Error: Unsupported platform!")
}

// getLocale returns the system's LANG.
func getLocale(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	if !service.SystemdBooted() {
		path, err := settingsFile(env)
		lang, _ := systool.Setting(path, "LANG")
		return value.Str(lang), err
	}
	variables, err := systemVariables(ctx, env)
	for _, variable := range variables {
		if lang, ok := strings.CutPrefix(variable, "LANG="); ok {
			return value.Str(lang), nil
		}
	}
	return value.Str(""), err
}

// setLocale sets the system's LANG, and keeps its other locale variables.
func setLocale(ctx context.Context, env *module.Env, a localeArgs) (value.Value, error) {
	// From release 13 on, Debian does not let localectl write.
	release, _ := value.AsInt(env.Grains.Get("osmajorrelease"))
	if !service.SystemdBooted() || (systool.Family(env) == "Debian" && release >= 13) {
		path, err := settingsFile(env)
		if err != nil {
			return nil, err
		}
		return value.Bool(true), systool.ChangeSetting(path, "LANG", strconv.Quote(a.Locale), true)
	}
	variables, err := systemVariables(ctx, env)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(variables, func(variable string) bool { return strings.HasPrefix(variable, "LANG=") })
	out, err := systool.Run(ctx, env, append([]string{"localectl", "set-locale", "LANG=" + a.Locale}, others...)...)
	if err == nil && out.Code != 0 {
		err = systool.ChangeSetting("/etc/locale.conf", "LANG", a.Locale, true)
	}
	return value.Bool(true), err
}
