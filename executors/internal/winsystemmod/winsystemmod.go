//go:build windows

// Package winsystemmod is the system module on Windows.
package winsystemmod

import (
	"fmt"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get_computer_desc", getComputerDesc),
		module.Def("get_computer_description", getComputerDesc),
		module.Def("get_computer_name", getComputerName),
		module.Def("get_domain_workgroup", getDomainWorkgroup),
		module.Def("get_hostname", getComputerName),
		module.Def("get_pending_component_servicing", getPendingComponentServicing),
		module.Def("get_pending_computer_name", getPendingComputerName),
		module.Def("get_pending_domain_join", getPendingDomainJoin),
		module.Def("get_pending_file_rename", getPendingFileRename),
		module.Def("get_pending_reboot", getPendingReboot),
		module.Def("get_pending_reboot_details", getPendingRebootDetails),
		module.Def("get_pending_servermanager", getPendingServerManager),
		module.Def("get_pending_update", getPendingUpdate),
		module.Def("get_pending_windows_update", getPendingWindowsUpdate),
		module.Def("get_reboot_required_witnessed", getWitnessed),
		module.Def("get_system_date", getSystemDate),
		module.Def("get_system_info", getSystemInfo),
		module.Def("get_system_time", getSystemTime),
		module.Def("halt", poweroff),
		module.Def("join_domain", joinDomain),
		module.Def("lock", lock),
		module.Def("poweroff", poweroff),
		module.Def("reboot", reboot),
		module.Def("set_computer_desc", setComputerDesc),
		module.Def("set_computer_description", setComputerDesc),
		module.Def("set_computer_name", setComputerName),
		module.Def("set_domain_workgroup", setDomainWorkgroup),
		module.Def("set_hostname", setHostname),
		module.Def("set_reboot_required_witnessed", setWitnessed),
		module.Def("set_system_date", setSystemDate),
		module.Def("set_system_date_time", setSystemDateTime),
		module.Def("set_system_time", setSystemTime),
		module.Def("shutdown", shutdown),
		module.Def("shutdown_abort", shutdownAbort),
		module.Def("shutdown_hard", shutdownHard),
		module.Def("start_time_service", startTimeService),
		module.Def("stop_time_service", stopTimeService),
		module.Def("unjoin_domain", unjoinDomain),
	}
}

// worked is the return of the functions that answer a failure with False, and leave its cause to the log.
func worked(env *module.Env, doing string, err error) value.Bool {
	if err != nil {
		env.Log.Error(fmt.Sprintf("Failed to %s: %v", doing, err))
	}
	return err == nil
}
