package grains

import (
	"context"
	"os"
	"slices"
	"strings"

	"pinch/internal/netinfo"
	"pinch/internal/value"
)

func names(ctx context.Context, s *system) (*value.Dict, error) {
	hostname, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	// One deadline for both lookups: a name server that misses the first will miss the second.
	lookupCtx, cancel := context.WithTimeout(ctx, netinfo.LookupTimeout)
	defer cancel()
	fqdn := netinfo.FQDN(lookupCtx, hostname)
	addrs := netinfo.Resolve(lookupCtx, fqdn)

	short, domain, _ := strings.Cut(fqdn, ".")
	all, _ := s.interfaces()
	usable := func(family netinfo.Family) []string {
		var texts []string
		if len(netinfo.Addresses(all, family, true)) == 0 {
			return nil
		}
		for _, addr := range addrs {
			if family.Holds(addr) {
				texts = appendNew(texts, addr.String())
			}
		}
		return texts
	}
	grains := value.DictOf(
		"localhost", hostname, "fqdn", fqdn, "host", short, "domain", domain,
		"fqdn_ip4", usable(netinfo.IPv4), "fqdn_ip6", usable(netinfo.IPv6), "fqdns", value.NewList(),
	)
	if s.cfg.Bool("enable_fqdns_grains") {
		grains.Set("fqdns", netinfo.AllNames(ctx, all))
	}
	return grains, nil
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

func interfaces(_ context.Context, s *system) (*value.Dict, error) {
	all, err := s.interfaces()
	if err != nil {
		return nil, err
	}
	hardware, ip4, ip6, both := value.NewDict(), value.NewDict(), value.NewDict(), value.NewDict()
	for _, iface := range all {
		var v4, v6, secondary []string
		for _, a := range iface.Addrs {
			switch addr := a.Prefix.Addr(); {
			case a.Secondary:
				secondary = append(secondary, addr.String())
			case addr.Is4():
				v4 = append(v4, addr.String())
			default:
				v6 = append(v6, addr.String())
			}
		}
		if iface.HWAddr != "" {
			hardware.Set(iface.Name, iface.HWAddr)
		}
		ip4.Set(iface.Name, slices.Concat(v4, secondary))
		ip6.Set(iface.Name, v6)
		both.Set(iface.Name, slices.Concat(v4, v6, secondary))
	}
	return value.DictOf(
		"hwaddr_interfaces", hardware, "ip4_interfaces", ip4, "ip6_interfaces", ip6, "ip_interfaces", both,
		"ipv4", netinfo.Addresses(all, netinfo.IPv4, true), "ipv6", netinfo.Addresses(all, netinfo.IPv6, true),
	), nil
}
