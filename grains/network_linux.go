package grains

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"pinch/internal/value"
)

func gateways(_ context.Context, s *system) (*value.Dict, error) {
	v4, v6 := gateway4(s.read("/proc/net/route")), gateway6(s.read("/proc/net/ipv6_route"))
	return value.DictOf("ip_gw", value.Truth(v4) || value.Truth(v6), "ip4_gw", v4, "ip6_gw", v6), nil
}

func gateway4(table string) value.Value {
	const destination, gateway, flags, mask = 1, 2, 3, 7
	for line := range strings.Lines(table) {
		row := strings.Fields(line)
		if len(row) > mask && row[destination] == "00000000" && row[mask] == "00000000" && forwards(row[flags]) {
			n, _ := strconv.ParseUint(row[gateway], 16, 32)
			return gatewayGrain(binary.NativeEndian.AppendUint32(nil, uint32(n)))
		}
	}
	return value.False
}

func gateway6(table string) value.Value {
	const prefixLength, gateway, flags = 1, 4, 8
	for line := range strings.Lines(table) {
		row := strings.Fields(line)
		if len(row) > flags && row[prefixLength] == "00" && forwards(row[flags]) {
			octets, _ := hex.DecodeString(row[gateway])
			return gatewayGrain(octets)
		}
	}
	return value.False
}

func forwards(hexFlags string) bool {
	flags, err := strconv.ParseUint(hexFlags, 16, 32)
	return err == nil && flags&unix.RTF_REJECT == 0
}

// gatewayGrain is True for a default route that needs no gateway.
func gatewayGrain(octets []byte) value.Value {
	if addr, ok := netip.AddrFromSlice(octets); ok && !addr.IsUnspecified() {
		return value.Str(addr.String())
	}
	return value.True
}

// resolver prefers systemd-resolved's file, which names the real servers and not its own stub.
func resolver(_ context.Context, s *system) (*value.Dict, error) {
	for _, path := range []string{"/run/systemd/resolve/resolv.conf", "/etc/resolv.conf"} {
		if text, ok := s.lookup(path); ok {
			return value.DictOf("dns", parseResolvConf(text)), nil
		}
	}
	return nil, nil
}

func parseResolvConf(text string) *value.Dict {
	var servers, v4, v6, sortlist, search, options []string
	domain := ""
	for line := range strings.Lines(text) {
		words := wordsBeforeComment(line)
		if len(words) < 2 {
			continue
		}
		switch args := words[1:]; strings.ToLower(words[0]) {
		case "nameserver":
			if addr, err := netip.ParseAddr(args[0]); err == nil && addr.Is4() {
				servers, v4 = appendNew(servers, addr.String()), appendNew(v4, addr.String())
			} else if err == nil {
				servers, v6 = appendNew(servers, addr.String()), appendNew(v6, addr.String())
			}
		case "domain":
			domain = args[0]
		case "search":
			search = args
		case "options":
			options = appendNew(options, args[0]) // Salt shows only the first of each line
		case "sortlist":
			for _, entry := range args {
				if network := withNetmask(entry); network != "" {
					sortlist = appendNew(sortlist, network)
				}
			}
		}
	}
	return value.DictOf("nameservers", servers, "ip4_nameservers", v4, "ip6_nameservers", v6,
		"sortlist", sortlist, "domain", domain, "search", search, "options", options)
}

func wordsBeforeComment(line string) []string {
	words := strings.Fields(line)
	for i, word := range words {
		if word[0] == '#' || word[0] == ';' {
			return words[:i]
		}
	}
	return words
}

// withNetmask writes an entry of a sortlist as network/netmask. Without a mask, the address's class gives one.
func withNetmask(entry string) string {
	address, maskText, _ := strings.Cut(entry, "/")
	ip := net.ParseIP(address).To4()
	if ip == nil {
		return ""
	}
	mask := ip.DefaultMask()
	if length, err := strconv.Atoi(maskText); err == nil {
		mask = net.CIDRMask(length, 32)
	} else if maskText != "" {
		mask = net.IPMask(net.ParseIP(maskText).To4())
	}
	if mask == nil {
		return ""
	}
	return ip.Mask(mask).String() + "/" + net.IP(mask).String()
}
