package dnsutilmod

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

const needsDig = value.Str("This function requires dig, which is not currently available")

func hasDig() bool { return host.Which("dig") != "" }

type server struct {
	Nameserver string `salt:"nameserver,default=None"`
}

// ask returns the lines of dig's short answer. As in Salt, a query that fails has none.
func (s server) ask(ctx context.Context, env *module.Env, name, kind string) []string {
	argv := []string{"dig", "+short", "-q", name, "-t", kind}
	if s.Nameserver != "" {
		argv = append(argv, "@"+s.Nameserver)
	}
	out, err := host.Tool(ctx, argv...)
	if err != nil {
		env.Log.Warn("A DNS query failed", "name", name, "error", err)
		return nil
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
}

// addresses leaves out the aliases that lead to them.
func (s server) addresses(ctx context.Context, env *module.Env, name, kind string) []string {
	return slices.DeleteFunc(s.ask(ctx, env, name, kind), func(line string) bool { return !isAddress(line) })
}

func isAddress(text string) bool {
	address, length, hasLength := strings.Cut(text, "/")
	addr, err := netip.ParseAddr(address)
	bits, _ := strconv.Atoi(length)
	return err == nil && (!hasLength || bits <= addr.BitLen() && (bits >= 8 || addr.Is4() && bits >= 1))
}

type checkArgs struct {
	Addr string `salt:"ip_addr"`
}

// checkIP reports whether text is an IP address, with or without the length of a network.
func checkIP(_ context.Context, _ *module.Env, a checkArgs) (value.Value, error) {
	return value.Bool(isAddress(a.Addr)), nil
}

type hostArgs struct {
	Host string `salt:"host"`
	server
}

func (a hostArgs) resolve(ctx context.Context, env *module.Env, kind, network string) value.Value {
	if hasDig() {
		return value.Of(a.addresses(ctx, env, a.Host, kind))
	}
	if a.Nameserver != "" {
		return needsDig
	}
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, network, a.Host)
	if err != nil {
		return value.Str("Unable to resolve " + a.Host)
	}
	list := value.NewList()
	for _, addr := range addrs {
		list.Append(value.Str(addr.Unmap().String()))
	}
	return list
}

// recordsA returns a name's IPv4 addresses, from dig or else from the system's resolver.
func recordsA(ctx context.Context, env *module.Env, a hostArgs) (value.Value, error) {
	return a.resolve(ctx, env, "A", "ip4"), nil
}

// recordsAAAA returns a name's IPv6 addresses, from dig or else from the system's resolver.
func recordsAAAA(ctx context.Context, env *module.Env, a hostArgs) (value.Value, error) {
	return a.resolve(ctx, env, "AAAA", "ip6"), nil
}

type nsArgs struct {
	Domain  string `salt:"domain"`
	Resolve bool   `salt:"resolve,default=True"`
	server
}

// recordsNS returns the addresses of a domain's name servers, or without resolve their names. It needs dig.
func recordsNS(ctx context.Context, env *module.Env, a nsArgs) (value.Value, error) {
	if !hasDig() {
		return needsDig, nil
	}
	names := a.ask(ctx, env, a.Domain, "NS")
	if !a.Resolve {
		return value.Of(names), nil
	}
	var addrs []string
	for _, name := range names {
		addrs = append(addrs, a.addresses(ctx, env, name, "A")...)
	}
	return value.Of(addrs), nil
}

type mxArgs struct {
	Domain  string `salt:"domain"`
	Resolve bool   `salt:"resolve,default=False"`
	server
}

// recordsMX returns the preference and the name, or with resolve the first address, of each of a domain's mail servers. It needs dig.
func recordsMX(ctx context.Context, env *module.Env, a mxArgs) (value.Value, error) {
	if !hasDig() {
		return needsDig, nil
	}
	servers := value.NewList()
	for _, line := range a.ask(ctx, env, a.Domain, "MX") {
		preference, name, ok := strings.Cut(line, " ")
		if ok && a.Resolve {
			name = append(a.addresses(ctx, env, name, "A"), name)[0]
		}
		if ok {
			servers.Append(value.ListOf(preference, name))
		}
	}
	return servers, nil
}

type spfArgs struct {
	Domain string `salt:"domain"`
	Record string `salt:"record,default=SPF"`
	server
}

// recordsSPF returns the addresses and networks that a domain's SPF policy lists, with those that it includes. It needs dig.
func recordsSPF(ctx context.Context, env *module.Env, a spfArgs) (value.Value, error) {
	if !hasDig() {
		return needsDig, nil
	}
	return value.Of(a.senders(ctx, env, map[string]bool{})), nil
}

func (a spfArgs) senders(ctx context.Context, env *module.Env, seen map[string]bool) []string {
	const mostPolicies = 50 // the standard allows ten, and a name server can make up names without end
	if seen[a.Domain] || len(seen) == mostPolicies {
		return nil
	}
	seen[a.Domain] = true
	var senders []string
	for _, term := range a.policy(ctx, env) {
		mechanism, target, _ := strings.Cut(strings.Replace(strings.TrimLeft(term, "+~"), "redirect=", "include:", 1), ":")
		if mechanism == "include" {
			senders = append(senders, spfArgs{target, "SPF", a.server}.senders(ctx, env, seen)...)
		} else if (mechanism == "ip4" || mechanism == "ip6") && isAddress(target) {
			senders = append(senders, target)
		}
	}
	return senders
}

func (a spfArgs) policy(ctx context.Context, env *module.Env) []string {
	records := a.ask(ctx, env, a.Domain, a.Record)
	if len(records) == 0 && a.Record == "SPF" {
		records = a.ask(ctx, env, a.Domain, "TXT")
	}
	for _, record := range records {
		// A long record comes in several quoted parts.
		if terms, ok := strings.CutPrefix(strings.NewReplacer(`" "`, "", `"`, "").Replace(record), "v=spf1 "); ok {
			return strings.Fields(terms)
		}
	}
	return nil
}
