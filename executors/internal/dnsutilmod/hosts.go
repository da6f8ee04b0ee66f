package dnsutilmod

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

type hostsFile struct {
	Path string `salt:"hostsfile,default=/etc/hosts"`
}

func (f hostsFile) read() (string, error) {
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return "", module.Errorf("%s", module.OSErrorText(err))
	}
	return string(data), nil
}

func (f hostsFile) write(text string) error {
	return host.WriteFile(f.Path, []byte(text), host.WriteOptions{FollowSymlinks: true})
}

func namesByAddress(text string) *value.Dict {
	hosts := value.NewDict()
	for line := range strings.Lines(text) {
		entry, _, _ := strings.Cut(line, "#")
		if words := strings.Fields(entry); len(words) > 0 {
			hosts.Set(words[0], append(value.Strings(value.OrNone(hosts.Get(words[0]))), words[1:]...))
		}
	}
	return hosts
}

func splitNames(entries []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(entries, " "), ",", " "))
}

type parseHostsArgs struct {
	hostsFile
	Text string `salt:"hosts,default=None"`
}

// parseHosts returns the names of each address in a hosts file, or in the text of one.
func parseHosts(_ context.Context, _ *module.Env, a parseHostsArgs) (value.Value, error) {
	if a.Text != "" {
		return namesByAddress(a.Text), nil
	}
	if text, err := a.read(); err == nil {
		return namesByAddress(text), nil
	}
	return value.Str("Error: hosts data was not found"), nil
}

type appendArgs struct {
	hostsFile
	Addr    string   `salt:"ip_addr,default=None"`
	Entries []string `salt:"entries,default=None"`
}

// hostsAppend adds a line to a hosts file with those of some names, joined by commas, that an address does not have yet.
func hostsAppend(_ context.Context, _ *module.Env, a appendArgs) (value.Value, error) {
	if len(strings.Fields(a.Addr)) != 1 || len(a.Entries) == 0 {
		return nil, module.Invalidf("One ip_addr and some entries are required")
	}
	text, err := a.read()
	if err != nil {
		return nil, err
	}
	known := value.Strings(value.OrNone(namesByAddress(text).Get(a.Addr)))
	names := slices.DeleteFunc(splitNames(a.Entries), func(name string) bool { return slices.Contains(known, name) })
	if len(names) == 0 {
		return value.Str("No additional hosts were added to " + a.Path), nil
	}
	line := fmt.Sprintf("\n%s %s", a.Addr, strings.Join(names, " "))
	return value.Str(fmt.Sprintf("The following line was added to %s:%s", a.Path, line)), a.write(text + line)
}

type removeArgs struct {
	hostsFile
	Entries []string `salt:"entries,default=None"`
}

// hostsRemove takes some names, joined by commas, out of a hosts file. A line goes with its last name.
func hostsRemove(_ context.Context, _ *module.Env, a removeArgs) (value.Value, error) {
	text, err := a.read()
	if err != nil {
		return nil, err
	}
	unwanted := splitNames(a.Entries)
	var kept strings.Builder
	for line := range strings.Lines(text) {
		entry, _, _ := strings.Cut(line, "#")
		words := strings.Fields(entry)
		rest := slices.DeleteFunc(slices.Clone(words), func(name string) bool { return name != words[0] && slices.Contains(unwanted, name) })
		if len(rest) == len(words) {
			kept.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		} else if len(rest) > 1 {
			kept.WriteString(strings.TrimSpace(strings.Join(rest, " ")+" "+line[len(entry):]) + "\n")
		}
	}
	return value.None, a.write(kept.String())
}
