// Package networkmod is Salt's network execution module.
package networkmod

import "pinch/internal/module"

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("active_tcp", activeTCP),
		module.Def("arp", arp),
		module.Def("calc_net", calcNet),
		module.Def("connect", connect),
		module.Def("convert_cidr", convertCIDR),
		module.Def("default_route", defaultRoute),
		module.Def("dig", dig),
		module.Def("fqdns", fqdns),
		module.Def("get_fqdn", getFQDN),
		module.Def("get_hostname", getHostname),
		module.Def("get_route", getRoute),
		module.Def("hw_addr", hwAddr),
		module.Def("hwaddr", hwAddr),
		module.Def("ifacestartswith", ifaceStartsWith),
		module.Def("in_subnet", inSubnet),
		module.Def("interface", interfaceAddrs),
		module.Def("interface_ip", interfaceIP),
		module.Def("interfaces", interfaces),
		module.Def("ip_addrs", ipAddrs),
		module.Def("ip_addrs6", ipAddrs6),
		module.Def("ip_in_subnet", ipInSubnet),
		module.Def("ip_neighs", ipNeighs),
		module.Def("ip_neighs6", ipNeighs6),
		module.Def("ip_networks", ipNetworks),
		module.Def("ip_networks6", ipNetworks6),
		module.Def("ipaddrs", ipAddrs),
		module.Def("ipaddrs6", ipAddrs6),
		module.Def("iphexval", ipHexVal),
		module.Def("ipneighs", ipNeighs),
		module.Def("ipneighs6", ipNeighs6),
		module.Def("is_loopback", isLoopback),
		module.Def("is_private", isPrivate),
		module.Def("mod_hostname", modHostname),
		module.Def("netstat", netstat),
		module.Def("ping", ping),
		module.Def("reverse_ip", reverseIP),
		module.Def("routes", routes),
		module.Def("subnets", subnets),
		module.Def("subnets6", subnets6),
		module.Def("traceroute", traceroute),
		module.Def("wol", wol),
	}
}
