package filter

import (
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"pinch/internal/netinfo"
	"pinch/internal/py"
	"pinch/internal/pyrand"
	"pinch/internal/value"
)

func networkFilters() map[string]function {
	return map[string]function{
		"filter_by_networks": filterByNetworks,
		"gen_mac":            generateMAC,
		"ip_host":            eachAddress(0, func(a address) (value.Value, error) { return value.Str(a.withPrefix()), nil }),
		"ipaddr":             eachAddress(0, nil),
		"ipv4":               eachAddress(4, nil),
		"ipv6":               eachAddress(6, nil),
		"ipwrap":             unary(wrapAddresses),
		"is_ip":              isAddress(0),
		"is_ipv4":            isAddress(4),
		"is_ipv6":            isAddress(6),
		"mac_str_to_bytes":   onText(macBytes),
		"network_hosts":      eachAddress(0, networkHosts),
		"network_size":       eachAddress(0, networkSize),
	}
}

// address is an IP address, perhaps with the length of its network's prefix.
type address struct {
	netip.Addr
	bits      int
	hasPrefix bool
}

func parseAddress(v value.Value) (address, bool) {
	text, ok := v.(value.Str)
	if !ok {
		return address{}, false
	}
	host, mask, hasPrefix := strings.Cut(string(text), "/")
	addr, err := netip.ParseAddr(host)
	a := address{addr, addr.BitLen(), hasPrefix}
	if hasPrefix {
		a.bits = netinfo.PrefixLength(mask, addr.Is4())
	}
	return a, err == nil && a.bits >= 0 && a.bits <= addr.BitLen()
}

func (a address) version() int {
	if a.Is4() {
		return 4
	}
	return 6
}

func (a address) withPrefix() string    { return fmt.Sprintf("%s/%d", a.Addr, a.bits) }
func (a address) network() netip.Prefix { return netip.PrefixFrom(a.Addr, a.bits).Masked() }

func (a address) is(kind string) bool {
	switch kind {
	case "global", "public":
		return !netinfo.IsPrivate(a.Addr)
	case "private":
		return netinfo.IsPrivate(a.Addr)
	case "link-local", "linklocal", "link_local", "ll":
		return netinfo.Within(a.Addr, "169.254.0.0/16 fe80::/10")
	case "loopback", "lo":
		return a.IsLoopback()
	case "multicast":
		return a.IsMulticast()
	case "reserved":
		return netinfo.Within(a.Addr, "240.0.0.0/4") || a.Is6() && !netinfo.Within(a.Addr, "2000::/3 fc00::/7 fe80::/9 ff00::/8")
	case "site-local", "site_local", "sl":
		return netinfo.Within(a.Addr, "fec0::/10")
	case "unspecified":
		return a.IsUnspecified()
	}
	return true
}

// selectAddresses returns the items that are addresses of a version, or of any if it is 0, and of every kind that
// options lists. IPv4 comes first.
func selectAddresses(items []value.Value, version int, options value.Value) []address {
	kinds := strings.Split(value.String(options), ",")
	var selected []address
	for _, item := range items {
		a, ok := parseAddress(item)
		if ok && (version == 0 || version == a.version()) && !slices.ContainsFunc(kinds, func(kind string) bool { return !a.is(strings.TrimSpace(kind)) }) {
			selected = append(selected, a)
		}
	}
	slices.SortStableFunc(selected, func(a, b address) int { return a.version() - b.version() })
	return selected
}

func isAddress(version int) function {
	return func(c call) (value.Value, error) {
		var v, options value.Value
		err := c.unpack("ip_addr", &v, "options?", &options)
		return value.Bool(len(selectAddresses(value.Tuple{v}, version, options)) > 0), err
	}
}

// eachAddress makes a filter that takes one address or a list, and converts those that are selected.
// Without convert it gives their text, and an empty list rather than None.
func eachAddress(version int, convert func(address) (value.Value, error)) function {
	return func(c call) (value.Value, error) {
		var v, options, asked value.Value = nil, nil, value.Int(version)
		if err := c.unpack("value", &v, "options?", &options, "version?", &asked); err != nil {
			return nil, err
		}
		wanted, _ := value.AsInt(asked)
		results := value.NewList()
		for _, a := range selectAddresses(value.Listify(v), int(wanted), options) {
			var result value.Value = value.Str(a.String())
			var err error
			if convert != nil {
				result, err = convert(a)
			} else if a.hasPrefix {
				result = value.Str(a.withPrefix())
			}
			if err != nil {
				return nil, err
			}
			results.Append(result)
		}
		switch _, many := value.Items(v); {
		case many && (convert == nil || len(results.Items) > 0):
			return results, nil
		case len(results.Items) == 0:
			return value.None, nil
		}
		return results.Items[0], nil
	}
}

func networkSize(a address) (value.Value, error) {
	return value.FromBig(new(big.Int).Lsh(big.NewInt(1), uint(a.BitLen()-a.bits))), nil
}

func networkHosts(a address) (value.Value, error) {
	if err := py.CheckItems(1 << min(a.BitLen()-a.bits, 30)); err != nil {
		return nil, err
	}
	var hosts []string
	network := a.network()
	for addr := network.Addr(); network.Contains(addr); addr = addr.Next() {
		hosts = append(hosts, addr.String())
	}
	// The network's own address and IPv4's broadcast address are no hosts, unless there is nothing else.
	if len(hosts) > 2 {
		if hosts = hosts[1:]; a.Is4() {
			hosts = hosts[:len(hosts)-1]
		}
	}
	return value.Of(hosts), nil
}

func bracketed(v value.Value) value.Value {
	if a, ok := parseAddress(v); ok && a.Is6() && !a.hasPrefix {
		return value.Str("[" + a.String() + "]")
	}
	return v
}

func wrapAddresses(v value.Value) (value.Value, error) {
	items, many := value.Items(v)
	if !many {
		return bracketed(v), nil
	}
	wrapped := value.NewList()
	for _, item := range items {
		wrapped.Append(bracketed(item))
	}
	return wrapped, nil
}

func filterByNetworks(c call) (value.Value, error) {
	var v, networks value.Value
	if err := c.unpack("values", &v, "networks", &networks); err != nil || value.IsNone(networks) {
		return v, err
	}
	byInterface, ok := v.(*value.Dict)
	if !ok {
		return inNetworks(v, networks)
	}
	filtered := value.NewDict()
	for name, addresses := range byInterface.All() {
		kept, err := inNetworks(addresses, networks)
		if err != nil {
			return nil, err
		}
		filtered.Store(name, kept)
	}
	return filtered, nil
}

func inNetworks(addresses, networks value.Value) (value.Value, error) {
	kept := value.NewList()
	for _, item := range value.Listify(addresses) {
		a, ok := parseAddress(item)
		if !ok || a.hasPrefix {
			return nil, py.ValueError("%s does not appear to be an IPv4 or IPv6 address", value.Repr(item))
		}
		for _, given := range value.Listify(networks) {
			network, ok := parseAddress(given)
			if !ok {
				return nil, py.ValueError("%s does not appear to be an IPv4 or IPv6 network", value.Repr(given))
			}
			if network.network().Contains(a.WithZone("")) {
				kept.Append(item)
			}
		}
	}
	return kept, nil
}

func generateMAC(c call) (value.Value, error) {
	prefix := "AC:DE:48"
	err := c.unpack("prefix?", &prefix)
	var r pyrand.Rand
	return value.Str(fmt.Sprintf("%s:%02X:%02X:%02X", prefix, r.Below(256), r.Below(256), r.Below(256))), err
}

func macBytes(text string) (value.Value, error) {
	mac, ok := netinfo.ParseMAC(text)
	if !ok {
		return nil, py.ValueError("Invalid MAC address")
	}
	return value.Bytes(mac), nil
}
