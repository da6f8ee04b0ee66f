package networkmod

import (
	"context"
	"encoding/hex"
	"errors"
	"io/fs"
	"net/netip"
	"slices"
	"strconv"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/procfs"
	"pinch/internal/value"
)

// The kernel's flags of a route.
const (
	flagGateway = 0x2
	flagHost    = 0x4
	flagReject  = 0x200
	flagAnycast = 0x100000
)

type route struct{ family, destination, gateway, netmask, flags, device string }

func flagLetters(flags uint64) string {
	letters := "U"
	if flags&flagGateway != 0 {
		letters += "G"
	}
	if flags&flagHost != 0 {
		letters += "H"
	}
	return letters
}

func routes4() ([]route, error) {
	rows, err := procfs.Rows("net/route")
	var found []route
	for _, row := range rows {
		addr := func(i int) string { return procfs.HexAddr(row.Word(i)).String() }
		if flags, err := strconv.ParseUint(row.Word(3), 16, 32); err == nil && flags&flagReject == 0 {
			found = append(found, route{"inet", addr(1), addr(2), addr(7), flagLetters(flags), row[0]})
		}
	}
	return found, err
}

func routes6() ([]route, error) {
	rows, err := procfs.Rows("net/ipv6_route")
	if errors.Is(err, fs.ErrNotExist) { // IPv6 is turned off
		return nil, nil
	}
	var found []route
	for _, row := range rows {
		addr := func(i int) netip.Addr {
			octets, _ := hex.DecodeString(row.Word(i))
			parsed, _ := netip.AddrFromSlice(octets)
			return parsed
		}
		bits, _ := strconv.ParseUint(row.Word(1), 16, 8)
		flags, _ := strconv.ParseUint(row.Word(8), 16, 32)
		if flags&(flagReject|flagAnycast) == 0 && !addr(0).IsMulticast() {
			destination := netip.PrefixFrom(addr(0), int(bits))
			found = append(found, route{"inet6", destination.String(), addr(4).String(), "", flagLetters(flags &^ flagHost), row.Word(9)})
		}
	}
	return found, err
}

type familyArgs struct {
	Family string `salt:"family,default=None"`
}

func (a familyArgs) routes(keep func(route) bool) (value.Value, error) {
	if a.Family != "" && a.Family != "inet" && a.Family != "inet6" {
		return nil, module.Errorf("Invalid address family %s", a.Family)
	}
	inet, err := routes4()
	inet6, err6 := routes6()
	ret := value.NewList()
	for _, r := range slices.Concat(inet, inet6) {
		if (a.Family == "" || a.Family == r.family) && keep(r) {
			ret.Append(value.DictOf("addr_family", r.family, "destination", r.destination, "gateway", r.gateway,
				"netmask", r.netmask, "flags", r.flags, "interface", r.device))
		}
	}
	return ret, errors.Join(err, err6)
}

// routes returns the kernel's routes, or only those of the family inet or inet6.
func routes(_ context.Context, _ *module.Env, a familyArgs) (value.Value, error) {
	return a.routes(func(route) bool { return true })
}

// defaultRoute returns the default routes, or only those of the family inet or inet6.
func defaultRoute(_ context.Context, _ *module.Env, a familyArgs) (value.Value, error) {
	return a.routes(func(r route) bool { return r.destination == "0.0.0.0" || r.destination == "::/0" })
}

// getRoute returns the gateway, interface and source address that a packet to an address would get.
func getRoute(ctx context.Context, _ *module.Env, a ipArgs) (value.Value, error) {
	out, err := host.Tool(ctx, "ip", "route", "get", "to", a.IP)
	rows := procfs.Split(out)
	if err != nil || len(rows) == 0 {
		return value.None, err
	}
	ret := value.DictOf("destination", a.IP, "gateway", value.None, "interface", rows[0].After("dev"), "source", rows[0].After("src"))
	if gateway := rows[0].After("via"); gateway != "" {
		ret.Set("gateway", gateway)
	}
	return ret, nil
}

// arp returns the IPv4 address of each hardware address in the kernel's ARP table.
func arp(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	const complete = 0x2
	rows, err := procfs.Rows("net/arp")
	ret := value.NewDict()
	for _, row := range rows {
		if flags, _ := strconv.ParseUint(row.Word(2), 0, 32); flags&complete != 0 {
			ret.Set(row.Word(3), row[0])
		}
	}
	return ret, err
}

// ipNeighs returns the IPv4 address of each neighbour's hardware address.
func ipNeighs(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	return neighbours(ctx, "-4")
}

// ipNeighs6 returns the IPv6 address of each neighbour's hardware address.
func ipNeighs6(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	return neighbours(ctx, "-6")
}

func neighbours(ctx context.Context, familyOption string) (value.Value, error) {
	out, err := host.Tool(ctx, "ip", familyOption, "neigh", "show")
	ret := value.NewDict()
	for _, row := range procfs.Split(out) {
		if hardware := row.After("lladdr"); hardware != "" {
			ret.Set(hardware, row[0])
		}
	}
	return ret, err
}
