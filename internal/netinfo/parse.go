package netinfo

import (
	"encoding/hex"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// PrefixLength reads "24", and for IPv4 also "255.255.255.0" and "0.0.0.255". It returns -1 for anything else.
func PrefixLength(mask string, isIPv4 bool) int {
	if bits, err := strconv.ParseUint(mask, 10, 8); err == nil {
		return int(bits)
	}
	dotted, err := netip.ParseAddr(mask)
	if err != nil || !isIPv4 || !dotted.Is4() {
		return -1
	}
	b := dotted.As4()
	for _, candidate := range []net.IPMask{b[:], {^b[0], ^b[1], ^b[2], ^b[3]}} {
		if ones, size := candidate.Size(); size > 0 {
			return ones
		}
	}
	return -1
}

// Within reports whether an address is in one of some networks, which must be valid and are set apart by spaces.
func Within(addr netip.Addr, networks string) bool {
	return slices.ContainsFunc(strings.Fields(networks), func(n string) bool { return netip.MustParsePrefix(n).Contains(addr.WithZone("")) })
}

// IsPrivate follows IANA's registries of special addresses, as Python does. That is wider than RFC 1918.
func IsPrivate(addr netip.Addr) bool {
	addr = addr.Unmap()
	return Within(addr, `0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16
		198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		::/127 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10`) &&
		!Within(addr, `192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 2001:4:112::/48 2001:20::/27`)
}

// ParseMAC reads twelve hex digits, with any one character between the pairs or none.
func ParseMAC(text string) ([]byte, bool) {
	if len(text) == 17 {
		text = strings.ReplaceAll(text, text[2:3], "")
	}
	mac, err := hex.DecodeString(text)
	return mac, err == nil && len(mac) == 6
}
