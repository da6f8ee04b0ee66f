// Package hostsmod is Salt's hosts execution module.
package hostsmod

import (
	"context"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add_host", addHost),
		module.Def("get_alias", getAlias),
		module.Def("get_ip", getIP),
		module.Def("has_pair", hasPair),
		module.Def("list_hosts", listHosts),
		module.Def("rm_host", rmHost),
		module.Def("set_comment", setComment),
		module.Def("set_host", setHost),
	}
}

// listHosts maps each address in the hosts file to its aliases and comment. Comment lines have numbered keys.
func listHosts(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	h, err := open(ctx, env)
	if err != nil {
		return nil, err
	}
	return h.dict(), nil
}

type getIPArgs struct {
	Host string `salt:"host"`
}

// getIP returns the first address that has a name, or an empty text.
func getIP(ctx context.Context, env *module.Env, a getIPArgs) (value.Value, error) {
	h, err := open(ctx, env)
	if err != nil {
		return nil, err
	}
	for _, l := range h.lines {
		if slices.Contains(l.aliases, a.Host) {
			return value.Str(l.address), nil
		}
	}
	return value.Str(""), nil
}

type ipArgs struct {
	IP string `salt:"ip"`
}

// getAlias returns the names of an address.
func getAlias(ctx context.Context, env *module.Env, a ipArgs) (value.Value, error) {
	h, err := open(ctx, env)
	if err != nil {
		return nil, err
	}
	return value.Of(h.aliases(a.IP)), nil
}

type pairArgs struct {
	ipArgs
	Alias []string `salt:"alias"`
}

// missing returns the aliases that the address does not have.
func (a pairArgs) missing(h *hostsFile) []string {
	present := h.aliases(a.IP)
	return slices.DeleteFunc(strings.Fields(strings.Join(a.Alias, " ")), func(alias string) bool { return slices.Contains(present, alias) })
}

// hasPair reports whether an address has a name, or all of a list of names.
func hasPair(ctx context.Context, env *module.Env, a pairArgs) (value.Value, error) {
	h, err := open(ctx, env)
	if err != nil {
		return nil, err
	}
	return value.Bool(h.find(a.IP) >= 0 && len(a.missing(h)) == 0), nil
}

// addHost gives an address one more name.
func addHost(ctx context.Context, env *module.Env, a pairArgs) (value.Value, error) {
	h, err := open(ctx, env)
	if err == nil {
		err = checkText(a.IP, strings.Join(a.Alias, " "), "")
	}
	if err != nil || len(a.missing(h)) == 0 {
		return value.True, err
	}
	h.addAliases(a.IP, a.missing(h))
	return h.save()
}

// rmHost takes a name from an address. A line that has no name left is removed.
func rmHost(ctx context.Context, env *module.Env, a pairArgs) (value.Value, error) {
	h, err := open(ctx, env)
	if err != nil {
		return nil, err
	}
	unwanted := func(alias string) bool { return slices.Contains(a.Alias, alias) }
	for i, l := range h.lines {
		if l.address == a.IP && slices.ContainsFunc(l.aliases, unwanted) {
			l.aliases = slices.DeleteFunc(l.aliases, unwanted)
			h.put(i, l)
		}
	}
	return h.save()
}

type setHostArgs struct {
	pairArgs
	Comment string `salt:"comment,default=None"`
}

// setHost replaces all names of an address. An empty alias removes the address.
func setHost(ctx context.Context, env *module.Env, a setHostArgs) (value.Value, error) {
	aliases := strings.Join(a.Alias, " ")
	h, err := open(ctx, env)
	if err == nil {
		err = checkText(a.IP, aliases, a.Comment)
	}
	if err != nil {
		return nil, err
	}
	first := h.find(a.IP)
	for i, l := range h.lines {
		if l.address == a.IP {
			h.put(i, line{})
		}
	}
	h.put(first, line{address: a.IP, aliases: strings.Fields(aliases), comment: a.Comment})
	return h.save()
}

type setCommentArgs struct {
	ipArgs
	Comment string `salt:"comment"`
}

// setComment sets the comment on an address's line. It is False if the file does not have the address.
func setComment(ctx context.Context, env *module.Env, a setCommentArgs) (value.Value, error) {
	h, err := open(ctx, env)
	if err == nil {
		err = checkText(a.IP, "", a.Comment)
	}
	if err != nil || h.find(a.IP) < 0 {
		return value.False, err
	}
	index := h.find(a.IP)
	for i, l := range h.lines {
		if l.address == a.IP && l.comment != "" {
			index = i // the last comment is the one that is read
		}
	}
	if l := h.lines[index]; l.comment != a.Comment {
		l.comment = a.Comment
		h.put(index, l)
	}
	return h.save()
}
