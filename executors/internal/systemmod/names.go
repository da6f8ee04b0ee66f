package systemmod

import (
	"context"
	"os"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

const (
	machineInfo = "/etc/machine-info"
	descKey     = "PRETTY_HOSTNAME"
)

// getComputerName returns the host name.
func getComputerName(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "network.get_hostname")
}

type nameArgs struct {
	Name value.Value `salt:"hostname"`
}

// setComputerName renames the host, as network.mod_hostname does.
func setComputerName(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return env.Call(ctx, "network.mod_hostname", a.Name)
}

// getComputerDesc returns the host's description, which systemd calls its pretty host name.
func getComputerDesc(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\$`, "$", "\\`", "`").Replace
	if host.Which("hostnamectl") != "" {
		out, err := host.Tool(ctx, "hostnamectl", "status", "--pretty")
		return value.Str(unescape(strings.TrimSpace(out))), err
	}
	text, _ := os.ReadFile(machineInfo)
	var desc value.Value = value.False
	for line := range strings.Lines(string(text)) {
		if setting, ok := strings.CutPrefix(strings.TrimSpace(line), descKey+"="); ok {
			if last := len(setting) - 1; last > 0 && setting[0] == setting[last] && strings.ContainsAny(setting[:1], `"'`) {
				setting = setting[1:last]
			}
			desc = value.Str(unescape(setting))
		}
	}
	return desc, nil
}

type descArgs struct {
	Desc string `salt:"desc"`
}

// setComputerDesc sets the host's description, and reports whether that worked.
func setComputerDesc(ctx context.Context, env *module.Env, a descArgs) (value.Value, error) {
	desc := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(a.Desc)
	var err error
	if host.Which("hostnamectl") != "" {
		_, err = host.Tool(ctx, "hostnamectl", "set-hostname", "--pretty", "--", desc)
	} else {
		// Shell scripts source this file.
		err = systool.ChangeSetting(machineInfo, descKey, `"`+strings.NewReplacer("$", `\$`, "`", "\\`").Replace(desc)+`"`, true)
	}
	if err != nil {
		env.Log.Error("Cannot set the description", "error", err)
	}
	return value.Bool(err == nil), nil
}
