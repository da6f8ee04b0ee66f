// Package match decides whether a target means this minion.
package match

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/glob"
	"pinch/internal/nested"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// Minion is what targets are matched against. Any of the dicts may be nil.
type Minion struct {
	ID                         string
	Grains, Pillar, Nodegroups *value.Dict
}

// New returns the minion that has these settings, grains and pillar.
func New(cfg *config.Config, grains, pillar *value.Dict) Minion {
	return Minion{ID: cfg.Str("id"), Grains: grains, Pillar: pillar, Nodegroups: cfg.Dict().GetDict("nodegroups")}
}

// Matches reports whether tgt, of a type such as "glob" or "compound", takes in the minion. An empty type or
// delimiter means the default. A target that is malformed gives an error, and never matches.
func (m Minion) Matches(tgt value.Value, tgtType, delimiter string) (bool, error) {
	switch tgtType {
	case "list":
		return m.inList(tgt), nil
	case "compound":
		return m.compound(tgt)
	case "nodegroup":
		return m.nodegroup(value.String(tgt))
	}
	text, ok := value.AsText(tgt)
	if !ok {
		return false, fmt.Errorf("a %s target must be text, not %s", cmp.Or(tgtType, "glob"), value.TypeName(tgt))
	}
	return m.matchesText(text, tgtType, delimiter)
}

func (m Minion) matchesText(tgt, tgtType, delimiter string) (bool, error) {
	switch tgtType {
	case "", "glob":
		return glob.Match(tgt, m.ID), nil
	case "pcre":
		return matchesRegex(tgt, m.ID)
	case "list":
		return m.inList(value.Str(tgt)), nil
	case "ipcidr":
		return m.inNetwork(tgt)
	case "grain":
		return nested.SubdictMatch(m.Grains, tgt, delimiter, glob.Match), nil
	case "grain_pcre":
		return nested.SubdictMatch(m.Grains, tgt, delimiter, matchesValidRegex), nil
	case "pillar":
		return nested.SubdictMatch(m.Pillar, tgt, delimiter, glob.Match), nil
	case "pillar_pcre":
		return nested.SubdictMatch(m.Pillar, tgt, delimiter, matchesValidRegex), nil
	case "pillar_exact":
		return nested.SubdictMatch(m.Pillar, tgt, delimiter, func(a, b string) bool { return a == b }), nil
	}
	return false, fmt.Errorf("the target type '%s' is not supported", tgtType)
}

func matchesRegex(pattern, text string) (bool, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, fmt.Errorf("invalid regex '%s' in a target: %w", pattern, err)
	}
	found, err := re.Match(text)
	return found != nil, err
}

// matchesValidRegex passes over errors, since an expression is cut at each delimiter, even inside the regex.
func matchesValidRegex(pattern, text string) bool {
	matched, _ := matchesRegex(pattern, text)
	return matched
}

func (m Minion) inList(tgt value.Value) bool {
	if text, ok := value.AsText(tgt); ok {
		return strings.Contains(","+text+",", ","+m.ID+",")
	}
	items, _ := value.Items(tgt)
	return slices.ContainsFunc(items, func(item value.Value) bool {
		id, ok := value.AsText(item)
		return ok && id == m.ID
	})
}

func (m Minion) inNetwork(tgt string) (bool, error) {
	network, ok := parseNetwork(tgt)
	if !ok {
		return false, fmt.Errorf("Invalid IP/CIDR target: %s", tgt)
	}
	own := slices.Concat(value.Strings(m.Grains.Get("ipv4")), value.Strings(m.Grains.Get("ipv6")))
	return slices.ContainsFunc(own, func(text string) bool {
		addr, err := netip.ParseAddr(text)
		return err == nil && network.Contains(addr.WithZone(""))
	}), nil
}

// parseNetwork takes an address, or a network with a length or a netmask. As in Python, no host bit may be set.
func parseNetwork(text string) (netip.Prefix, bool) {
	address, maskText, hasMask := strings.Cut(text, "/")
	addr, err := netip.ParseAddr(address)
	if err != nil || !hasMask {
		return netip.PrefixFrom(addr, addr.BitLen()), err == nil
	}
	network, err := netip.ParsePrefix(text)
	if mask, maskErr := netip.ParseAddr(maskText); maskErr == nil && mask.Is4() && addr.Is4() {
		if length, bits := net.IPMask(mask.AsSlice()).Size(); bits != 0 {
			network, err = netip.PrefixFrom(addr, length), nil
		}
	}
	return network, err == nil && network == network.Masked()
}
