package netinfo

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// LookupTimeout bounds each lookup here, so that a dead name server does not hold up the minion.
const LookupTimeout = 2 * time.Second

// Resolve returns the addresses of a name, or none if it cannot be resolved in time.
func Resolve(ctx context.Context, name string) []netip.Addr {
	ctx, cancel := context.WithTimeout(ctx, LookupTimeout)
	defer cancel()
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	for i, addr := range addrs {
		addrs[i] = addr.Unmap().WithZone("")
	}
	return addrs
}

// namesOf returns the names of an address, or none if it cannot be resolved in time.
func namesOf(ctx context.Context, addr string) []string {
	ctx, cancel := context.WithTimeout(ctx, LookupTimeout)
	defer cancel()
	names := lookupAddr(ctx, addr)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".")
	}
	return names
}

// ReverseName is Python's getfqdn: it finds the address of name, and then the first name with a dot that this
// address has. Failing that it gives the address's first name, or name itself.
func ReverseName(ctx context.Context, name string) string {
	ctx, cancel := context.WithTimeout(ctx, LookupTimeout)
	defer cancel()
	addrs := Resolve(ctx, name)
	if len(addrs) == 0 {
		return name
	}
	names := namesOf(ctx, addrs[0].String())
	if len(names) == 0 {
		return name
	}
	return names[max(0, slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, ".") }))]
}

// FQDN returns the canonical form of a host name, as hostname -f does, or name itself if it has none.
func FQDN(ctx context.Context, name string) string {
	ctx, cancel := context.WithTimeout(ctx, LookupTimeout)
	defer cancel()
	if canonical := canonicalName(ctx, name); canonical != "" {
		return strings.TrimSuffix(canonical, ".")
	}
	return ReverseName(ctx, name)
}

// AllNames returns the sorted names of the addresses on some interfaces, apart from the loopback addresses.
func AllNames(ctx context.Context, all []Interface) []string {
	addrs := slices.Concat(Addresses(all, IPv4, false), Addresses(all, IPv6, false))
	found := make([]string, len(addrs))
	var running sync.WaitGroup
	for i, addr := range addrs {
		running.Go(func() {
			if name := ReverseName(ctx, addr); name != addr {
				found[i] = name
			}
		})
	}
	running.Wait()
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(name string) bool { return name == "" })
}
