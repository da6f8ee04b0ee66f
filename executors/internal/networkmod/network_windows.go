package networkmod

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// WindowsFuncs lists the module's functions on Windows.
func WindowsFuncs() []module.Func {
	portable := strings.Fields(`calc_net connect convert_cidr dig fqdns get_fqdn get_hostname hw_addr hwaddr ifacestartswith in_subnet
		interface_ip ip_addrs ip_addrs6 ip_in_subnet ip_networks ip_networks6 ipaddrs ipaddrs6 iphexval is_loopback is_private
		reverse_ip subnets subnets6 wol`)
	return append(slices.DeleteFunc(Funcs(), func(f module.Func) bool { return !slices.Contains(portable, f.Name) }),
		module.Def("interface", windowsInterface),
		module.Def("interfaces", windowsInterfaces),
		module.Def("interfaces_names", windowsInterfaceNames),
		module.Def("netstat", windowsNetstat),
		module.Def("nslookup", windowsNSLookup),
		module.Def("ping", windowsPing),
		module.Def("traceroute", windowsTraceroute),
	)
}

// windowsInterfaces describes each interface that is up, by the name that it has in the settings.
func windowsInterfaces(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	adapters, err := netinfo.Adapters()
	all := value.NewDict()
	for _, adapter := range adapters {
		if adapter.Up {
			all.Set(adapter.Name, describeAdapter(adapter))
		}
	}
	return all, err
}

// windowsInterface returns an interface's IPv4 addresses, with their masks and gateway.
func windowsInterface(ctx context.Context, env *module.Env, a ifaceArgs) (value.Value, error) {
	all, err := windowsInterfaces(ctx, env, module.NoArgs{})
	if addrs := all.(*value.Dict).GetDict(a.Name).Get("inet"); addrs != nil {
		return addrs, err
	}
	return a.field("inet")
}

// windowsInterfaceNames returns the names of the interfaces that are up, apart from the loopback.
func windowsInterfaceNames(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	adapters, err := netinfo.Adapters()
	var names []string
	for _, adapter := range adapters {
		if adapter.Up && !adapter.Loopback {
			names = append(names, adapter.Name)
		}
	}
	return value.Of(names), err
}

func describeAdapter(a netinfo.Adapter) *value.Dict {
	gateway := func(family netinfo.Family) string {
		if i := slices.IndexFunc(a.Gateways, family.Holds); i >= 0 {
			return a.Gateways[i].String()
		}
		return ""
	}
	var v4, v6 []value.Value
	for _, addr := range a.Addrs {
		ip, mask := addr.Prefix.Addr(), netmask(addr.Prefix)
		if ip.Is6() {
			v6 = append(v6, value.DictOf("address", ip.String(), "gateway", gateway(netinfo.IPv6), "prefixlen", addr.Prefix.Bits(), "index", a.Index6, "mtu", a.MTU))
			continue
		}
		v4 = append(v4, value.DictOf("address", ip.String(), "apipa_active", ip.IsLinkLocalUnicast(), "broadcast", lastAddr(addr.Prefix).String(),
			"dhcp_enabled", a.DHCP, "index", a.Index4, "gateway", gateway(netinfo.IPv4), "mtu", a.MTU, "netmask", mask.String(),
			"forwarding_enabled", forwards(a), "wins_enabled", a.WINS))
	}
	description := value.DictOf("description", a.Description, "hwaddr", a.HWAddr, "up", a.Up)
	if v4 != nil {
		description.Set("inet", value.NewList(v4...))
	}
	if v6 != nil {
		description.Set("inet6", value.NewList(v6...))
	}
	return description
}

func forwards(a netinfo.Adapter) bool {
	row := windows.MibIpInterfaceRow{Family: windows.AF_INET, InterfaceIndex: uint32(a.Index4)}
	canAsk := windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetIpInterfaceEntry").Find() == nil
	return canAsk && windows.GetIpInterfaceEntry(&row) == nil && row.ForwardingEnabled != 0
}

// windowsNetstat lists the TCP and UDP sockets, each with the pid of its program.
func windowsNetstat(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	sockets, err := wininfo.Sockets()
	all := value.NewList()
	for _, s := range sockets {
		entry := value.DictOf("local-address", s.Local.String(), "proto", "UDP", "remote-address", "*:*", "state", nil, "program", strconv.Itoa(s.PID))
		if s.State != "" {
			entry.Update(value.DictOf("proto", "TCP", "remote-address", s.Remote.String(), "state", s.State))
		}
		all.Append(entry)
	}
	return all, err
}
