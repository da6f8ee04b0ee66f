package networkmod

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// getHostname returns the kernel's host name.
func getHostname(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	name, err := os.Hostname()
	return value.Str(name), err
}

// getFQDN returns the host's fully qualified name, or its plain name if it has none.
func getFQDN(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	name, err := os.Hostname()
	return value.Str(netinfo.ReverseName(ctx, name)), err
}

// fqdns returns the names that this host's addresses resolve to.
func fqdns(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	all, err := netinfo.Interfaces()
	return value.DictOf("fqdns", netinfo.AllNames(ctx, all)), err
}

type hostnameArgs struct {
	Name string `salt:"hostname"`
}

// modHostname renames the host, now and for later boots, and replaces the old name in /etc/hosts.
func modHostname(ctx context.Context, env *module.Env, a hostnameArgs) (value.Value, error) {
	if a.Name == "" {
		return value.False, nil
	}
	if err := checkHost(a.Name); err != nil {
		return nil, err
	}
	old, err := setHostname(ctx, a.Name)
	if err != nil {
		env.Log.Error("Cannot set the host name", "error", err)
		return value.False, nil
	}
	if err := rewrite("/etc/hosts", func(line string) string { return renameHost(line, old, a.Name) }); err != nil {
		return nil, err
	}
	switch env.Grains.GetStr("os_family") {
	case "RedHat":
		err = rewrite("/etc/sysconfig/network", func(line string) string { return renameSetting(line, a.Name) })
	case "Debian":
		err = host.WriteFile("/etc/hostname", []byte(a.Name+"\n"), host.WriteOptions{FollowSymlinks: true})
	}
	return value.True, err
}

// setHostname returns the name that /etc/hosts should have had until now.
func setHostname(ctx context.Context, name string) (old string, err error) {
	current, _ := os.Hostname()
	if host.Which("hostnamectl") == "" {
		old = netinfo.ReverseName(ctx, current)
		_, err = host.Tool(ctx, "hostname", name)
		return old, err
	}
	static, _ := host.Tool(ctx, "hostnamectl", "status", "--static")
	_, err = host.Tool(ctx, "hostnamectl", "set-hostname", name)
	return cmp.Or(strings.TrimSpace(static), current), err
}

// renameHost keeps localhost, which a host that was never named shares with its loopback addresses.
func renameHost(line, old, name string) string {
	entry, _, _ := strings.Cut(line, "#")
	renamed := regexp.MustCompile(`\S+`).ReplaceAllStringFunc(entry, func(word string) string {
		switch {
		case word != old || old == name:
			return word
		case old == "localhost":
			return word + " " + name
		}
		return name
	})
	return renamed + line[len(entry):]
}

func renameSetting(line, name string) string {
	old, ok := strings.CutPrefix(line, "HOSTNAME=")
	if !ok {
		return line
	}
	quote := ""
	if strings.IndexAny(old, `"'`) == 0 {
		quote = old[:1]
	}
	return "HOSTNAME=" + quote + name + quote
}

// rewrite passes each line of a file, if there is one, through edit.
func rewrite(path string, edit func(line string) string) error {
	_, err := systool.Edit(path, func(text string) string { return systool.MapLines(text, edit) })
	return err
}
