// Package dnsutilmod is Salt's dnsutil execution module.
package dnsutilmod

import "pinch/internal/module"

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("A", recordsA),
		module.Def("AAAA", recordsAAAA),
		module.Def("MX", recordsMX),
		module.Def("NS", recordsNS),
		module.Def("SPF", recordsSPF),
		module.Def("check_ip", checkIP),
		module.Def("hosts_append", hostsAppend),
		module.Def("hosts_remove", hostsRemove),
		module.Def("parse_hosts", parseHosts),
		module.Def("parse_zone", parseZone),
		module.Def("serial", serial),
	}
}
