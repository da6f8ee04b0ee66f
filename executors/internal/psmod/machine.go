package psmod

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/procfs"
	"pinch/internal/py"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

func percent(part, whole int64) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(float64(part)/float64(whole)*1000) / 10
}

func bootSeconds() (int64, error) {
	table, err := procfs.Table("stat")
	return table["btime"].Int(0), err
}

type bootTimeArgs struct {
	Format string `salt:"time_format,default=None"`
}

// bootTime returns when the host booted, in seconds since 1970 or in a strftime format.
func bootTime(_ context.Context, _ *module.Env, a bootTimeArgs) (value.Value, error) {
	seconds, err := bootSeconds()
	if a.Format != "" {
		return value.Str(py.Strftime(time.Unix(seconds, 0), a.Format)), err
	}
	return value.Int(seconds), err
}

type cpuArgs struct {
	PerCPU bool `salt:"per_cpu,default=False"`
}

// ticks returns the times of each processor, or one row with their sums.
func (a cpuArgs) ticks() ([]procfs.Row, error) {
	rows, err := procfs.Rows("stat")
	var cpus []procfs.Row
	for _, row := range rows {
		if number, ok := strings.CutPrefix(row[0], "cpu"); ok && (number != "") == a.PerCPU {
			cpus = append(cpus, row[1:])
		}
	}
	return cpus, err
}

func (a cpuArgs) answer(each *value.List) value.Value {
	if a.PerCPU || len(each.Items) == 0 {
		return each
	}
	return each.Items[0]
}

// numCPUs returns the number of logical processors.
func numCPUs(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	cpus, err := cpuArgs{PerCPU: true}.ticks()
	return value.Int(len(cpus)), err
}

// cpuTimes returns the seconds that the processors have spent in each mode, summed up or for each one.
func cpuTimes(_ context.Context, _ *module.Env, a cpuArgs) (value.Value, error) {
	cpus, err := a.ticks()
	each := value.NewList()
	for _, cpu := range cpus {
		times := value.NewDict()
		for i, mode := range strings.Fields("user nice system idle iowait irq softirq steal guest guest_nice") {
			times.Set(mode, cpu.Seconds(i))
		}
		each.Append(times)
	}
	return a.answer(each), err
}

type cpuPercentArgs struct {
	Interval float64 `salt:"interval,default=0.1"`
	cpuArgs
}

// cpuPercent watches for some seconds, and returns how busy the processors were, on average or each one.
func cpuPercent(ctx context.Context, _ *module.Env, a cpuPercentArgs) (value.Value, error) {
	const idle, iowait, guest = 3, 4, 8 // the time of guests is also counted as that of users
	before, err := a.ticks()
	if err = cmp.Or(err, poll.Sleep(ctx, a.Interval)); err != nil {
		return nil, err
	}
	after, err := a.ticks()
	each := value.NewList()
	for cpu := range min(len(before), len(after)) {
		var busy, total int64
		for mode := range guest {
			spent := max(0, after[cpu].Int(mode)-before[cpu].Int(mode))
			if total += spent; mode != idle && mode != iowait {
				busy += spent
			}
		}
		each.Append(value.Float(percent(busy, total)))
	}
	return a.answer(each), err
}

type memorySizes map[string]procfs.Row

func readMemory() (memorySizes, error) { return procfs.Table("meminfo") }

func (m memorySizes) bytes(name string) int64 { return m[name].Int(0) * 1024 }

// totalPhysicalMemory returns the size of the memory in bytes.
func totalPhysicalMemory(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	m, err := readMemory()
	return value.Int(m.bytes("MemTotal")), err
}

// virtualMemory returns how the memory is used, in bytes.
func virtualMemory(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	m, err := readMemory()
	total, available := m.bytes("MemTotal"), m.bytes("MemAvailable")
	if available <= 0 || available > total { // an old kernel, or a container that is shown its host's figure
		available = m.bytes("MemFree")
	}
	return value.DictOf("total", total, "available", available, "percent", percent(total-available, total), "used", total-available,
		"free", m.bytes("MemFree"), "active", m.bytes("Active"), "inactive", m.bytes("Inactive"), "buffers", m.bytes("Buffers"),
		"cached", m.bytes("Cached")+m.bytes("SReclaimable"), "shared", m.bytes("Shmem"), "slab", m.bytes("Slab")), err
}

// swapMemory returns how the swap space is used and how much has been swapped in and out, in bytes.
func swapMemory(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	m, err := readMemory()
	pages, _ := procfs.Table("vmstat")
	total, free, pageSize := m.bytes("SwapTotal"), m.bytes("SwapFree"), int64(os.Getpagesize())
	return value.DictOf("total", total, "used", total-free, "free", free, "percent", percent(total-free, total),
		"sin", pages["pswpin"].Int(0)*pageSize, "sout", pages["pswpout"].Int(0)*pageSize), err
}

// loginRecord is the C library's struct utmp.
type loginRecord struct {
	Type, _ int16
	PID     int32
	Line    [32]byte
	_       [4]byte
	User    [32]byte
	Host    [256]byte
	_       [8]byte
	Seconds uint32
	_       [40]byte
}

// getUsers returns each login's user, terminal, origin, start and pid.
func getUsers(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	const userProcess = 7
	data, err := os.ReadFile("/var/run/utmp")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text := func(field []byte) value.Value {
		content, _, _ := bytes.Cut(field, []byte{0})
		return textenc.StrOrBytes(string(content))
	}
	logins := value.NewList()
	var r loginRecord
	for records := bytes.NewReader(data); binary.Read(records, binary.NativeEndian, &r) == nil; {
		if r.Type == userProcess {
			logins.Append(value.DictOf("name", text(r.User[:]), "terminal", text(r.Line[:]), "host", text(r.Host[:]),
				"started", float64(r.Seconds), "pid", int(r.PID)))
		}
	}
	return logins, nil
}
