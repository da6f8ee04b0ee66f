//go:build windows

package winpsmod

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/py"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

type bootTimeArgs struct {
	Format string `salt:"time_format,default=None"`
}

// bootTime returns when the host started, in seconds since 1970 or in a strftime format.
func bootTime(_ context.Context, _ *module.Env, a bootTimeArgs) (value.Value, error) {
	if a.Format != "" {
		return value.Str(py.Strftime(wininfo.BootTime(), a.Format)), nil
	}
	return value.Int(wininfo.BootTime().Unix()), nil
}

// numCPUs returns the number of logical processors.
func numCPUs(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Int(wininfo.LogicalProcessors()), nil
}

type perCPUArgs struct {
	PerCPU bool `salt:"per_cpu,default=False"`
}

func (a perCPUArgs) describe(each []wininfo.CPUTimes, one func(wininfo.CPUTimes) value.Value) value.Value {
	if !a.PerCPU {
		return one(wininfo.SumOf(each))
	}
	list := value.NewList()
	for _, times := range each {
		list.Append(one(times))
	}
	return list
}

// cpuTimes returns the seconds that all processors, or each, have spent on each kind of work.
func cpuTimes(_ context.Context, _ *module.Env, a perCPUArgs) (value.Value, error) {
	each, err := wininfo.ReadCPUTimes()
	return a.describe(each, func(t wininfo.CPUTimes) value.Value {
		return value.DictOf("user", t.User, "system", t.System, "idle", t.Idle, "interrupt", t.Interrupt, "dpc", t.DPC)
	}), err
}

type percentArgs struct {
	Interval float64 `salt:"interval,default=0.1"`
	perCPUArgs
}

// cpuPercent watches for some seconds, and returns how busy all processors, or each, were.
func cpuPercent(ctx context.Context, _ *module.Env, a percentArgs) (value.Value, error) {
	each, err := wininfo.WatchCPUs(ctx, a.Interval)
	return a.describe(each, func(t wininfo.CPUTimes) value.Value { return value.Float(t.Busy()) }), err
}

// virtualMemory returns the use of physical memory, in bytes.
func virtualMemory(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	m, _, err := wininfo.Memory()
	return value.DictOf("total", m.Total, "available", m.Free, "percent", m.Percent(), "used", m.Used(), "free", m.Free), err
}

// swapMemory returns the size of the paging files, and how much of them is committed, in bytes.
func swapMemory(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	_, swap, err := wininfo.Memory()
	usage := describeUsage(swap)
	usage.Update(value.DictOf("sin", 0, "sout", 0)) // which psutil does not count on Windows
	return usage, err
}

// totalPhysicalMemory returns the size of physical memory, in bytes.
func totalPhysicalMemory(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	m, _, err := wininfo.Memory()
	return value.Int(m.Total), err
}

func describeUsage(u wininfo.Usage) *value.Dict {
	return value.DictOf("total", u.Total, "used", u.Used(), "free", u.Free, "percent", u.Percent())
}

type pathArgs struct {
	Path string `salt:"path"`
}

// diskUsage returns the use of the volume that holds a folder, in bytes.
func diskUsage(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	usage, err := wininfo.DiskUsage(a.Path)
	if err != nil {
		return nil, module.Errorf("Cannot read the usage of %s: %v", a.Path, err)
	}
	return describeUsage(usage), nil
}

type partitionArgs struct {
	All bool `salt:"all,default=False"`
}

// diskPartitions returns the local drives that have a letter, or with all the network drives too.
func diskPartitions(_ context.Context, _ *module.Env, a partitionArgs) (value.Value, error) {
	return a.partitions(false)
}

// diskPartitionUsage is disk_partitions with the usage of each drive that has a medium.
func diskPartitionUsage(_ context.Context, _ *module.Env, a partitionArgs) (value.Value, error) {
	return a.partitions(true)
}

func (a partitionArgs) partitions(withUsage bool) (value.Value, error) {
	roots, err := wininfo.Drives()
	all := value.NewList()
	for _, root := range roots {
		wide := windows.StringToUTF16Ptr(root)
		kind := windows.GetDriveType(wide)
		if !a.All && kind != windows.DRIVE_FIXED && kind != windows.DRIVE_REMOVABLE && kind != windows.DRIVE_CDROM {
			continue
		}
		var flags uint32
		var options []string
		system := make([]uint16, windows.MAX_PATH+1)
		if windows.GetVolumeInformation(wide, nil, 0, nil, nil, &flags, &system[0], uint32(len(system))) == nil {
			if options = []string{"rw"}; flags&windows.FILE_READ_ONLY_VOLUME != 0 {
				options[0] = "ro"
			}
		}
		options = append(options, []string{"unknown", "unmounted", "removable", "fixed", "remote", "cdrom", "ramdisk"}[kind%7])
		drive := value.DictOf("device", root, "mountpoint", root, "fstype", windows.UTF16ToString(system), "opts", strings.Join(options, ","))
		if withUsage {
			if usage, err := wininfo.DiskUsage(root); err == nil {
				drive.Update(describeUsage(usage))
			}
		}
		all.Append(drive)
	}
	return all, err
}

type interfaceArgs struct {
	Name string `salt:"interface,default=None"`
}

// networkIOCounters returns the traffic of all interfaces together or of one, or False if there is no such.
func networkIOCounters(_ context.Context, _ *module.Env, a interfaceArgs) (value.Value, error) {
	adapters, err := netinfo.Adapters()
	totals := value.NewDict()
	for _, adapter := range adapters {
		row := windows.MibIfRow2{InterfaceIndex: uint32(cmp.Or(adapter.Index4, adapter.Index6))}
		if a.Name != "" && a.Name != adapter.Name || windows.GetIfEntry2Ex(windows.MibIfEntryNormal, &row) != nil {
			continue
		}
		counts := []uint64{row.OutOctets, row.InOctets, row.OutUcastPkts + row.OutNUcastPkts, row.InUcastPkts + row.InNUcastPkts,
			row.InErrors, row.OutErrors, row.InDiscards, row.OutDiscards}
		for i, name := range []string{"bytes_sent", "bytes_recv", "packets_sent", "packets_recv", "errin", "errout", "dropin", "dropout"} {
			sum, _ := value.AsInt(totals.Get(name))
			totals.Set(name, sum+int64(counts[i]))
		}
	}
	if totals.Len() == 0 {
		return value.False, err
	}
	return totals, err
}
