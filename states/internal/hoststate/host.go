// Package hoststate is Salt's host state module.
package hoststate

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("only", only),
		module.DefState("present", present),
	}
}

type presentArgs struct {
	Name    string   `salt:"name"`
	IP      []string `salt:"ip"`
	Comment string   `salt:"comment,default=''"`
	Clean   bool     `salt:"clean,default=False"`
}

// plan is what host.present has found. The first three lists hold addresses.
type plan struct {
	add, annotate, remove []string
	comments, warnings    []string
	invalid               bool
}

func (a presentArgs) plan(hosts *value.Dict) (p plan) {
	for address := range hosts.Fields() {
		switch named := slices.Contains(value.Strings(hosts.GetDict(address).Get("aliases")), a.Name); {
		case !named:
		case slices.Contains(a.IP, address) && a.Comment != "" && hosts.GetDict(address).GetStr("comment") != a.Comment:
			p.annotate = append(p.annotate, address)
		case slices.Contains(a.IP, address):
			p.comments = append(p.comments, fmt.Sprintf("Host %s (%s) already present", a.Name, address))
		case a.Clean:
			p.remove = append(p.remove, address)
		default:
			p.warnings = append(p.warnings, fmt.Sprintf("Host %[1]s present for IP address %[2]s. To get rid of this warning, either run "+
				"this state with 'clean' set to True to remove %[1]s from %[2]s, or add %[2]s to the 'ip' argument.", a.Name, address))
		}
	}
	for _, address := range a.IP {
		if slices.Contains(value.Strings(hosts.GetDict(address).Get("aliases")), a.Name) || slices.Contains(p.add, address) {
			continue
		}
		if _, err := netip.ParseAddr(address); err != nil {
			p.invalid, p.comments = true, append(p.comments, fmt.Sprintf("Invalid IP Address for %s (%s)", a.Name, address))
			continue
		}
		if p.add = append(p.add, address); a.Comment != "" {
			p.annotate = append(p.annotate, address)
		}
	}
	return p
}

// present makes sure that the hosts file gives a name one or more addresses. With clean it has no others.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	ret, err := env.Call(ctx, "hosts.list_hosts")
	if err != nil {
		return module.Result{}, err
	}
	hosts, _ := ret.(*value.Dict)
	p, result := a.plan(hosts), module.Changed("", value.NewDict())
	for _, step := range []struct {
		addresses                           []string
		function, text, key, forecast, done string
	}{
		{p.add, "hosts.add_host", a.Name, "added", "Host %[2]s (%[1]s) would be added", "Added host %[2]s (%[1]s)"},
		{p.annotate, "hosts.set_comment", a.Comment, "comment_added", "Comment for %s (%s) would be added", "Set comment for host %s (%s)"},
		{p.remove, "hosts.rm_host", a.Name, "removed", "Host %[2]s (%[1]s) would be removed", "Removed host %[2]s (%[1]s)"},
	} {
		changed := value.NewDict()
		for _, address := range step.addresses {
			if env.Test {
				result.Outcome, step.done = module.WouldChange, step.forecast
			} else if _, err := env.Call(ctx, step.function, address, step.text); err != nil {
				return module.Failedf("%v", err).WithChanges(result.Changes), nil
			}
			p.comments = append(p.comments, fmt.Sprintf(step.done, address, step.text))
			changed.Set(address, []string{step.text})
			result.Changes.Set(step.key, changed)
		}
	}
	if result.Comment = strings.Join(p.comments, "\n"); p.invalid {
		result.Outcome = module.Failure
	}
	if len(p.warnings) > 0 {
		result = result.With("warnings", p.warnings)
	}
	return result, nil
}

type absentArgs struct {
	Name string   `salt:"name"`
	IP   []string `salt:"ip"`
}

// absent makes sure that the hosts file does not give a name these addresses.
func absent(ctx context.Context, env *module.Env, a absentArgs) (module.Result, error) {
	result := module.Unchanged("")
	var comments []string
	for _, address := range a.IP {
		paired, err := env.Call(ctx, "hosts.has_pair", address, a.Name)
		comment := "Host %s (%s) already absent"
		switch {
		case err != nil || !value.Truth(paired):
		case env.Test:
			result.Outcome, comment = module.WouldChange, "Host %s (%s) needs to be removed"
		default:
			_, err = env.Call(ctx, "hosts.rm_host", address, a.Name)
			result.Changes, comment = value.DictOf("host", a.Name), "Removed host %s (%s)"
		}
		if err != nil {
			return module.Failedf("Failed to remove host: %v", err), nil
		}
		comments = append(comments, fmt.Sprintf(comment, a.Name, address))
	}
	result.Comment = strings.Join(comments, "\n")
	return result, nil
}

type onlyArgs struct {
	Name      string   `salt:"name"`
	Hostnames []string `salt:"hostnames"`
}

// only makes sure that an address has exactly these names in the hosts file.
func only(ctx context.Context, env *module.Env, a onlyArgs) (module.Result, error) {
	aliases, err := env.Call(ctx, "hosts.get_alias", a.Name)
	if err != nil {
		return module.Result{}, err
	}
	before, after := strings.Join(value.Strings(aliases), " "), strings.Join(strings.Fields(strings.Join(a.Hostnames, " ")), " ")
	change := fmt.Sprintf(`%s from "%s" to "%s"`, a.Name, before, after)
	switch {
	case before == after:
		return module.Unchanged(fmt.Sprintf(`IP address %s already set to "%s"`, a.Name, after)), nil
	case env.Test:
		return module.Pending("Would change "+change, nil), nil
	}
	if _, err := env.Call(ctx, "hosts.set_host", a.Name, after); err != nil {
		return module.Failedf("hosts.set_host failed to change %s: %v", change, err), nil
	}
	return module.Changed("successfully changed "+change, value.DictOf(a.Name, value.DictOf("old", before, "new", after))), nil
}
