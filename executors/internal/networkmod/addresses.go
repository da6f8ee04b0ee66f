package networkmod

import (
	"cmp"
	"context"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/value"
)

// selection picks addresses by the names of their interfaces: globs, in a list or joined by commas.
type selection struct {
	Patterns     *[]string `salt:"interface,default=None"`
	WithLoopback bool      `salt:"include_loopback,default=False"`
}

func (s selection) interfaces() ([]netinfo.Interface, error) {
	all, err := netinfo.Interfaces()
	if s.Patterns == nil {
		return all, err
	}
	patterns := strings.Split(strings.Join(*s.Patterns, ","), ",")
	return slices.DeleteFunc(all, func(iface netinfo.Interface) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(strings.TrimSpace(pattern), iface.Name) })
	}), err
}

// networks returns the distinct networks of one family, in numeric order.
func (s selection) networks(family netinfo.Family) ([]netip.Prefix, error) {
	selected, err := s.interfaces()
	var networks []netip.Prefix
	for _, iface := range selected {
		for _, a := range iface.Addrs {
			if addr := a.Prefix.Addr(); family.Holds(addr) && (s.WithLoopback || !addr.IsLoopback()) {
				networks = append(networks, a.Prefix.Masked())
			}
		}
	}
	slices.SortFunc(networks, func(a, b netip.Prefix) int { return cmp.Or(a.Addr().Compare(b.Addr()), a.Bits()-b.Bits()) })
	return slices.Compact(networks), err
}

type addrs6Args struct {
	selection
	CIDR string `salt:"cidr,default=None"`
}

func (a addrs6Args) addresses(env *module.Env, family netinfo.Family) ([]string, error) {
	selected, err := a.interfaces()
	addrs := netinfo.Addresses(selected, family, a.WithLoopback)
	if a.CIDR != "" {
		addrs = within(env, a.CIDR, addrs)
	}
	return addrs, err
}

type addrsArgs struct {
	addrs6Args
	Type string `salt:"type,default=None"`
}

// ipAddrs returns this host's IPv4 addresses, or only those of some interfaces, in a network, or of the type public or private.
func ipAddrs(_ context.Context, env *module.Env, a addrsArgs) (value.Value, error) {
	addrs, err := a.addresses(env, netinfo.IPv4)
	if a.CIDR == "" && (a.Type == "public" || a.Type == "private") {
		addrs = slices.DeleteFunc(addrs, func(addr string) bool {
			return netinfo.IsPrivate(netip.MustParseAddr(addr)) != (a.Type == "private")
		})
	}
	return value.Of(addrs), err
}

// ipAddrs6 returns this host's IPv6 addresses, or only those of some interfaces or in a network.
func ipAddrs6(_ context.Context, env *module.Env, a addrs6Args) (value.Value, error) {
	addrs, err := a.addresses(env, netinfo.IPv6)
	return value.Of(addrs), err
}

// inSubnet reports whether this host has an address in a network. Loopback addresses do not count.
func inSubnet(_ context.Context, env *module.Env, a cidrArgs) (value.Value, error) {
	all, err := netinfo.Interfaces()
	addrs := slices.Concat(netinfo.Addresses(all, netinfo.IPv4, false), netinfo.Addresses(all, netinfo.IPv6, false))
	return value.Bool(len(within(env, a.CIDR, addrs)) > 0), err
}

type networksArgs struct {
	selection
	Verbose bool `salt:"verbose,default=False"`
}

func (a networksArgs) describe(family netinfo.Family) (value.Value, error) {
	networks, err := a.networks(family)
	details := value.NewDict()
	for _, network := range networks {
		size := new(big.Int).Lsh(big.NewInt(1), uint(network.Addr().BitLen()-network.Bits()))
		details.Set(network.String(), value.DictOf("address", network.Addr().String(), "netmask", netmask(network).String(),
			"num_addresses", value.FromBig(size), "prefixlen", network.Bits()))
	}
	if a.Verbose {
		return details, err
	}
	return value.NewList(details.Keys()...), err
}

// ipNetworks returns the IPv4 networks that this host is in, and with verbose their masks and sizes.
func ipNetworks(_ context.Context, _ *module.Env, a networksArgs) (value.Value, error) {
	return a.describe(netinfo.IPv4)
}

// ipNetworks6 returns the IPv6 networks that this host is in, and with verbose their masks and sizes.
func ipNetworks6(_ context.Context, _ *module.Env, a networksArgs) (value.Value, error) {
	return a.describe(netinfo.IPv6)
}

type subnetsArgs struct {
	Interfaces *[]string `salt:"interfaces,default=None"`
}

// subnets returns the IPv4 networks that this host, or some of its interfaces, is in.
func subnets(_ context.Context, _ *module.Env, a subnetsArgs) (value.Value, error) {
	return networksArgs{selection: selection{Patterns: a.Interfaces}}.describe(netinfo.IPv4)
}

// subnets6 returns the IPv6 networks that this host is in.
func subnets6(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return networksArgs{}.describe(netinfo.IPv6)
}
