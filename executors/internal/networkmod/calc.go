package networkmod

import (
	"context"
	"encoding/hex"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/value"
)

func parseAddr(text string) (netip.Addr, error) {
	addr, err := netip.ParseAddr(text)
	if err != nil {
		return addr, module.Errorf("'%s' does not appear to be an IPv4 or IPv6 address", text)
	}
	return addr.WithZone(""), nil
}

// parsePrefix reads an address with a length, a mask or neither. It keeps the host bits.
func parsePrefix(text string) (netip.Prefix, error) {
	address, mask, hasMask := strings.Cut(text, "/")
	addr, _ := netip.ParseAddr(address)
	bits := addr.BitLen()
	if hasMask {
		bits = netinfo.PrefixLength(mask, addr.Is4())
	}
	prefix := netip.PrefixFrom(addr, bits)
	if !prefix.IsValid() {
		return prefix, module.Errorf("'%s' does not appear to be an IPv4 or IPv6 network", text)
	}
	return prefix, nil
}

func netmask(prefix netip.Prefix) netip.Addr {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()))
	return mask
}

func lastAddr(prefix netip.Prefix) netip.Addr {
	octets := prefix.Addr().AsSlice()
	for i, mask := range netmask(prefix).AsSlice() {
		octets[i] |= ^mask
	}
	last, _ := netip.AddrFromSlice(octets)
	return last
}

// within returns the addresses that are in a network. As in Salt, one that is malformed or has host bits holds none.
func within(env *module.Env, cidr string, addrs []string) []string {
	network, err := parsePrefix(cidr)
	if err != nil || network != network.Masked() {
		env.Log.Error(fmt.Sprintf("Invalid CIDR '%s'", cidr))
		return nil
	}
	return slices.DeleteFunc(addrs, func(text string) bool {
		addr, _ := parseAddr(text)
		return !network.Contains(addr)
	})
}

type ipInSubnetArgs struct {
	Addrs []string `salt:"ip_addr"`
	CIDR  string   `salt:"cidr"`
}

// ipInSubnet reports whether an address, or any of a list, is in a network.
func ipInSubnet(_ context.Context, env *module.Env, a ipInSubnetArgs) (value.Value, error) {
	for _, text := range a.Addrs {
		if _, err := parseAddr(text); err != nil {
			return nil, err
		}
	}
	return value.Bool(len(within(env, a.CIDR, a.Addrs)) > 0), nil
}

type calcNetArgs struct {
	Addr    string `salt:"ip_addr"`
	Netmask string `salt:"netmask,default=None"`
}

// calcNet returns the network of an address in CIDR form, such as 10.1.0.0/16.
func calcNet(_ context.Context, _ *module.Env, a calcNetArgs) (value.Value, error) {
	if a.Netmask != "" {
		a.Addr += "/" + a.Netmask
	}
	prefix, err := parsePrefix(a.Addr)
	return value.Str(prefix.Masked().String()), err
}

type cidrArgs struct {
	CIDR string `salt:"cidr"`
}

// convertCIDR returns a network's first address, mask and broadcast address.
func convertCIDR(_ context.Context, _ *module.Env, a cidrArgs) (value.Value, error) {
	prefix, err := parsePrefix(a.CIDR)
	if err != nil {
		return nil, err
	}
	return value.DictOf("network", prefix.Masked().Addr().String(), "netmask", netmask(prefix).String(), "broadcast", lastAddr(prefix).String()), nil
}

type addrArgs struct {
	Addr string `salt:"ip_addr"`
}

// isPrivate reports whether an address is set aside for private or special use.
func isPrivate(_ context.Context, _ *module.Env, a addrArgs) (value.Value, error) {
	addr, err := parseAddr(a.Addr)
	return value.Bool(netinfo.IsPrivate(addr)), err
}

// isLoopback reports whether an address is a loopback address.
func isLoopback(_ context.Context, _ *module.Env, a addrArgs) (value.Value, error) {
	addr, err := parseAddr(a.Addr)
	return value.Bool(addr.IsLoopback()), err
}

// reverseIP returns the name of an address's PTR record.
func reverseIP(_ context.Context, _ *module.Env, a addrArgs) (value.Value, error) {
	addr, err := parseAddr(a.Addr)
	labels, zone := strings.Split(addr.String(), "."), ".in-addr.arpa"
	if addr.Is6() {
		labels, zone = strings.Split(hex.EncodeToString(addr.AsSlice()), ""), ".ip6.arpa"
	}
	slices.Reverse(labels)
	return value.Str(strings.Join(labels, ".") + zone), err
}

type ipArgs struct {
	IP string `salt:"ip"`
}

// ipHexVal returns an address in hexadecimal, as PXE boot loaders name their files.
func ipHexVal(_ context.Context, _ *module.Env, a ipArgs) (value.Value, error) {
	addr, err := parseAddr(a.IP)
	return value.Str(fmt.Sprintf("%X", addr.AsSlice())), err
}
