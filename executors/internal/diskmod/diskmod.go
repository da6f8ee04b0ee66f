// Package diskmod is Salt's disk execution module for Linux.
package diskmod

import "pinch/internal/module"

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("blkid", blkid),
		module.Def("dump", dump),
		module.Def("format", format),
		module.Def("fstype", fstype),
		module.Def("get_fstype_from_path", getFSTypeFromPath),
		module.Def("inodeusage", inodeusage),
		module.Def("percent", percent),
		module.Def("resize2fs", resize2fs),
		module.Def("tune", tune),
		module.Def("usage", usage),
		module.Def("wipe", wipe),
	}
}
