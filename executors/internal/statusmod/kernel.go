package statusmod

import (
	"context"
	"runtime"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/procfs"
	"pinch/internal/py"
	"pinch/internal/value"
)

// number gives a word the narrowest type that holds it.
func number(word string) value.Value {
	if n, err := py.ParseInt(word, 10); err == nil {
		return n
	}
	if f, err := strconv.ParseFloat(word, 64); err == nil {
		return value.Float(f)
	}
	return value.Str(word)
}

func numbers(words []string) *value.List {
	list := value.NewList()
	for _, word := range words {
		list.Append(number(word))
	}
	return list
}

// named pairs the first words of a row with names.
func named(row procfs.Row, names ...string) *value.Dict {
	dict := value.NewDict()
	for i, name := range names {
		dict.Set(name, number(row.Word(i)))
	}
	return dict
}

// byRow makes a dict with an entry for each line of a file under /proc.
func byRow(file string, entry func(procfs.Row) (string, value.Value)) (value.Value, error) {
	rows, err := procfs.Rows(file)
	ret := value.NewDict()
	for _, row := range rows {
		ret.Set(entry(row))
	}
	return ret, err
}

// loadavg returns the load averages over 1, 5 and 15 minutes.
func loadavg(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	text, err := procfs.Read("loadavg")
	return named(strings.Fields(text), "1-min", "5-min", "15-min"), err
}

// cpustats returns the counters of /proc/stat: CPU time, interrupts, context switches and processes.
func cpustats(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return byRow("stat", func(row procfs.Row) (string, value.Value) {
		first := number(row.Word(1))
		switch row[0] {
		case "cpu":
			return row[0], named(row[1:], "user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal")
		case "intr":
			return row[0], value.DictOf("total", first, "irqs", numbers(row[2:]))
		case "softirq":
			return row[0], value.DictOf("total", first, "softirqs", numbers(row[2:]))
		}
		return row[0], first
	})
}

// meminfo returns each figure of /proc/meminfo, as text, with its unit.
func meminfo(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return byRow("meminfo", func(row procfs.Row) (string, value.Value) {
		figure := value.DictOf("value", row.Word(1))
		if len(row) > 2 {
			figure.Set("unit", row[2])
		}
		return strings.TrimSuffix(row[0], ":"), figure
	})
}

// vmstats returns the kernel's counters of virtual memory.
func vmstats(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return byRow("vmstat", func(row procfs.Row) (string, value.Value) { return row[0], number(row.Word(1)) })
}

// diskstats returns the I/O counters of each block device.
func diskstats(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return byRow("diskstats", func(row procfs.Row) (string, value.Value) {
		return row.Word(2), named(row, "major", "minor", "device", "reads_issued", "reads_merged", "sectors_read", "ms_spent_reading",
			"writes_completed", "writes_merged", "sectors_written", "ms_spent_writing", "io_in_progress", "ms_spent_in_io", "weighted_ms_spent_in_io")
	})
}

// cpuinfo returns what /proc/cpuinfo says about the last processor.
func cpuinfo(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	text, err := procfs.Read("cpuinfo")
	ret := value.NewDict()
	for line := range strings.Lines(text) {
		name, detail, ok := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); name == "flags" {
			ret.Set(name, strings.Fields(detail))
		} else if ok {
			ret.Set(name, strings.TrimSpace(detail))
		}
	}
	return ret, err
}

// netstats returns the kernel's extended TCP and IP counters.
func netstats(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	rows, err := procfs.Rows("net/netstat")
	ret := value.NewDict()
	for i := 0; i+1 < len(rows); i += 2 {
		ret.Set(strings.TrimSuffix(rows[i][0], ":"), named(rows[i+1][1:], rows[i][1:]...))
	}
	return ret, err
}

// netdev returns the traffic counters of each network interface.
func netdev(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	rows, err := procfs.Devices()
	ret := value.NewDict()
	for _, row := range rows {
		counters := named(row[1:], "rx_bytes", "rx_packets", "rx_errs", "rx_drop", "rx_fifo", "rx_frame", "rx_compressed", "rx_multicast",
			"tx_bytes", "tx_packets", "tx_errs", "tx_drop", "tx_fifo", "tx_colls", "tx_carrier", "tx_compressed")
		counters.Set("iface", row[0])
		ret.Set(row[0], counters)
	}
	return ret, err
}

// nproc returns the number of processors that the minion may use.
func nproc(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Int(runtime.NumCPU()), nil
}

// version returns the kernel's description of its build.
func version(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	text, err := procfs.Read("version")
	return value.Str(strings.TrimSpace(text)), err
}
