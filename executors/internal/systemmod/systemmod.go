// Package systemmod is Salt's system execution module for Linux.
package systemmod

import "pinch/internal/module"

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get_computer_desc", getComputerDesc),
		module.Def("get_computer_name", getComputerName),
		module.Def("get_system_date", getSystemDate),
		module.Def("get_system_date_time", getSystemDateTime),
		module.Def("get_system_time", getSystemTime),
		module.Def("halt", halt),
		module.Def("has_settable_hwclock", hasSettableHWClock),
		module.Def("init", changeRunlevel),
		module.Def("poweroff", poweroff),
		module.Def("reboot", reboot),
		module.Def("set_computer_desc", setComputerDesc),
		module.Def("set_computer_name", setComputerName),
		module.Def("set_system_date", setSystemDate),
		module.Def("set_system_date_time", setSystemDateTime),
		module.Def("set_system_time", setSystemTime),
		module.Def("shutdown", shutdown),
	}
}
