package networkmod

import (
	"context"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// windowsPing sends four pings to a host, within timeout seconds in all, and returns what the program printed or only
// whether it succeeded.
func windowsPing(ctx context.Context, env *module.Env, a pingArgs) (value.Value, error) {
	if err := checkHost(a.Host); err != nil {
		return nil, err
	}
	argv := []string{"ping", "-n", "4"}
	if value.Truth(a.Timeout) {
		seconds, err := strconv.ParseFloat(value.String(a.Timeout), 64)
		if err != nil {
			return nil, module.Invalidf("timeout must be a number of seconds, not %s", value.Repr(a.Timeout))
		}
		argv = append(argv, "-w", strconv.Itoa(int(seconds*1000/4)))
	}
	out, err := systool.Run(ctx, env, append(argv, a.Host)...)
	if a.ReturnBoolean {
		return value.Bool(out.Code == 0), err
	}
	return value.Str(out.Stdout), err
}

func probe(ctx context.Context, env *module.Env, program, host string, parse func(string) *value.List) (value.Value, error) {
	if err := checkHost(host); err != nil {
		return nil, err
	}
	out, err := systool.Text(ctx, env, program, host)
	return parse(out), err
}

// windowsTraceroute returns the hops on the way to a host, as tracert finds them.
func windowsTraceroute(ctx context.Context, env *module.Env, a hostArgs) (value.Value, error) {
	return probe(ctx, env, "tracert", a.Host, parseTracert)
}

// parseTracert takes the lines that start with a number, so that it works in any language.
func parseTracert(output string) *value.List {
	hops := value.NewList()
	for line := range strings.Lines(output) {
		words := append(strings.Fields(line), "")
		if _, err := strconv.Atoi(words[0]); err != nil {
			continue
		}
		hop := value.DictOf("count", words[0], "hostname", nil, "ip", nil, "ms1", nil, "ms2", nil, "ms3", nil)
		if words = words[:len(words)-1]; (len(words) == 8 || len(words) == 9) && !strings.Contains(line, "*") {
			hop.Update(value.DictOf("ip", words[len(words)-1], "ms1", words[1], "ms2", words[3], "ms3", words[5]))
			if len(words) == 9 {
				hop.Set("hostname", words[7])
			}
		}
		hops.Append(hop)
	}
	return hops
}

// windowsNSLookup returns each line that nslookup prints about a host as a dict of its own.
func windowsNSLookup(ctx context.Context, env *module.Env, a hostArgs) (value.Value, error) {
	return probe(ctx, env, "nslookup", a.Host, parseNSLookup)
}

func parseNSLookup(output string) *value.List {
	entries := value.NewList()
	var addresses *value.List // while their further lines may follow
	for line := range strings.Lines(output) {
		key, text, hasKey := strings.Cut(line, ":")
		switch text := value.Str(strings.TrimSpace(text)); {
		case strings.TrimSpace(line) == "" || strings.HasPrefix(line, "Non-authoritative"):
		case line[0] == ' ' || line[0] == '\t':
			if addresses != nil {
				addresses.Append(value.Str(strings.TrimSpace(line)))
			}
		case key == "Addresses":
			addresses = value.NewList(text)
			entries.Append(value.DictOf(key, addresses))
		case hasKey:
			addresses = nil
			entries.Append(value.DictOf(key, text))
		}
	}
	return entries
}
