// Package netinfo reads this host's network interfaces and names, without running programs.
package netinfo

import (
	"net/netip"
	"slices"
)

// Interface is a network interface.
type Interface struct {
	Name   string
	Up     bool
	HWAddr string // as the ip command prints it; "" if there is none
	Parent string // the interface that a VLAN or the like sits on
	Addrs  []Addr
}

// Addr is one address of an interface.
type Addr struct {
	Prefix    netip.Prefix // the address, with the length of its network
	Broadcast netip.Addr   // not valid if there is none
	Label     string       // the interface's name, or an alias such as eth0:1
	Scope     string       // global, site, link or host
	Secondary bool         // a further IPv4 address in the same network
}

// Family selects addresses.
type Family int

// The families.
const (
	IPv4 Family = iota
	IPv6
)

// Holds reports whether addr is of the family.
func (f Family) Holds(addr netip.Addr) bool { return addr.Is4() == (f == IPv4) }

// Addresses returns the distinct addresses of one family, in numeric order.
func Addresses(interfaces []Interface, family Family, withLoopback bool) []string {
	var addrs []netip.Addr
	for _, iface := range interfaces {
		for _, a := range iface.Addrs {
			if addr := a.Prefix.Addr(); family.Holds(addr) && (withLoopback || !addr.IsLoopback()) {
				addrs = append(addrs, addr)
			}
		}
	}
	slices.SortFunc(addrs, netip.Addr.Compare)
	texts := make([]string, len(addrs))
	for i, addr := range addrs {
		texts[i] = addr.String()
	}
	return slices.Compact(texts)
}
