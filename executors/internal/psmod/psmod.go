// Package psmod is Salt's ps execution module for Linux, with the answers of Python's psutil.
package psmod

import "pinch/internal/module"

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("boot_time", bootTime),
		module.Def("cpu_percent", cpuPercent),
		module.Def("cpu_times", cpuTimes),
		module.Def("disk_io_counters", diskIOCounters),
		module.Def("disk_partition_usage", diskPartitionUsage),
		module.Def("disk_partitions", diskPartitions),
		module.Def("disk_usage", diskUsage),
		module.Def("get_pid_list", getPIDList),
		module.Def("get_users", getUsers),
		module.Def("kill_pid", killPID),
		module.Def("lsof", lsof),
		module.Def("netstat", netstat),
		module.Def("network_io_counters", networkIOCounters),
		module.Def("num_cpus", numCPUs),
		module.Def("pgrep", pgrep),
		module.Def("pkill", pkill),
		module.Def("proc_info", procInfo),
		module.Def("psaux", psaux),
		module.Def("ss", ss),
		module.Def("status", status),
		module.Def("swap_memory", swapMemory),
		module.Def("top", top),
		module.Def("total_physical_memory", totalPhysicalMemory),
		module.Def("virtual_memory", virtualMemory),
	}
}
