package psmod

import (
	"context"
	"os"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/procfs"
	"pinch/internal/value"
)

type partitionsArgs struct {
	All bool `salt:"all,default=False"`
}

func (a partitionsArgs) list() (*value.List, error) {
	types, _ := procfs.Table("filesystems") // a type without a device is listed under "nodev"
	mounts, err := procfs.Mounts()
	partitions := value.NewList()
	for _, m := range mounts {
		if m.Device == "none" {
			m.Device = ""
		}
		if _, onDevice := types[m.Type]; a.All || m.Device != "" && (onDevice || m.Type == "zfs") {
			partitions.Append(value.DictOf("device", m.Device, "mountpoint", m.Path, "fstype", m.Type, "opts", m.Options))
		}
	}
	return partitions, err
}

// diskPartitions lists the mounted file systems that are on a device, or all of them.
func diskPartitions(_ context.Context, _ *module.Env, a partitionsArgs) (value.Value, error) {
	return a.list()
}

// diskPartitionUsage is ps.disk_partitions with ps.disk_usage added for each file system that can be measured.
func diskPartitionUsage(_ context.Context, _ *module.Env, a partitionsArgs) (value.Value, error) {
	partitions, err := a.list()
	for _, item := range partitions.Items {
		partition := item.(*value.Dict)
		if usage, err := usageAt(partition.GetStr("mountpoint")); err == nil {
			partition.Update(usage)
		}
	}
	return partitions, err
}

type pathArgs struct {
	Path string `salt:"path"`
}

// diskUsage returns the total, used and free bytes of the file system that holds a path.
func diskUsage(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	return usageAt(a.Path)
}

func usageAt(path string) (*value.Dict, error) {
	space, err := procfs.SpaceAt(path)
	if err != nil {
		return nil, module.Errorf("%s", module.OSErrorText(err))
	}
	used := space.Total - space.Free
	return value.DictOf("total", space.Total, "used", used, "free", space.Available, "percent", percent(used, used+space.Available)), nil
}

// counter names a column, and gives the factor that converts it.
type counter struct {
	name   string
	column int
	scale  int64
}

func sum(rows []procfs.Row, counters []counter) value.Value {
	if len(rows) == 0 {
		return value.False
	}
	sums := value.NewDict()
	for _, c := range counters {
		var total int64
		for _, row := range rows {
			total += row.Int(c.column) * c.scale
		}
		sums.Set(c.name, total)
	}
	return sums
}

type interfaceArgs struct {
	Name string `salt:"interface,default=None"`
}

// networkIOCounters returns the traffic counters of an interface or their sums over all, or False if there is no such interface.
func networkIOCounters(_ context.Context, _ *module.Env, a interfaceArgs) (value.Value, error) {
	rows, err := procfs.Devices()
	rows = slices.DeleteFunc(rows, func(row procfs.Row) bool { return a.Name != "" && row[0] != a.Name })
	return sum(rows, []counter{
		{"bytes_sent", 9, 1}, {"bytes_recv", 1, 1}, {"packets_sent", 10, 1}, {"packets_recv", 2, 1},
		{"errin", 3, 1}, {"errout", 11, 1}, {"dropin", 4, 1}, {"dropout", 12, 1},
	}), err
}

type deviceArgs struct {
	Name string `salt:"device,default=None"`
}

// diskIOCounters returns the I/O counters of a block device or their sums over all disks, or False if there is no such device.
func diskIOCounters(_ context.Context, _ *module.Env, a deviceArgs) (value.Value, error) {
	const sector = 512
	rows, err := procfs.Rows("diskstats")
	rows = slices.DeleteFunc(rows, func(row procfs.Row) bool {
		if a.Name != "" {
			return row.Word(2) != a.Name
		}
		_, err := os.Stat("/sys/block/" + strings.ReplaceAll(row.Word(2), "/", "!"))
		return err != nil // a partition, which its disk counts too
	})
	return sum(rows, []counter{
		{"read_count", 3, 1}, {"write_count", 7, 1}, {"read_bytes", 5, sector}, {"write_bytes", 9, sector}, {"read_time", 6, 1},
		{"write_time", 10, 1}, {"read_merged_count", 4, 1}, {"write_merged_count", 8, 1}, {"busy_time", 12, 1},
	}), err
}
