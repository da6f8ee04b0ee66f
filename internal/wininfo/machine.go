//go:build windows

package wininfo

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/poll"
)

// ProcessorKey describes the first processor.
const ProcessorKey = `HARDWARE\DESCRIPTION\System\CentralProcessor\0`

// Usage is the size of some memory or disk, in bytes.
type Usage struct{ Total, Free uint64 }

// Used is what is not free.
func (u Usage) Used() uint64 { return u.Total - min(u.Free, u.Total) }

// Percent is the used part, to one decimal place.
func (u Usage) Percent() float64 { return percent(float64(u.Used()), float64(u.Total)) }

// percent is rounded to one decimal place, and 0 of nothing.
func percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(1000*part/whole) / 10
}

// Memory returns the use of physical memory, and that of the paging files as far as memory is committed beyond it.
func Memory() (physical, swap Usage, err error) {
	var status struct {
		length, load        uint32
		physical, committed Usage
		_                   [3]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, err := Kernel32("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return physical, swap, err
	}
	physical = status.physical
	swap.Total = status.committed.Total - min(physical.Total, status.committed.Total)
	swap.Free = min(swap.Total, status.committed.Free)
	return physical, swap, nil
}

// DiskUsage returns the use of the volume that holds a folder.
func DiskUsage(folder string) (usage Usage, err error) {
	wide, err := windows.UTF16PtrFromString(folder)
	if err != nil {
		return usage, err
	}
	err = windows.GetDiskFreeSpaceEx(wide, nil, &usage.Total, &usage.Free)
	return usage, err
}

// Drives returns the roots of the drives that have a letter, such as C:\.
func Drives() ([]string, error) {
	mask, err := windows.GetLogicalDrives()
	var roots []string
	for i := range 26 {
		if mask&(1<<i) != 0 {
			roots = append(roots, string(rune('A'+i))+`:\`)
		}
	}
	return roots, err
}

// BootTime returns when the host started.
func BootTime() time.Time { return time.Now().Add(-windows.DurationSinceBoot()) }

// LogicalProcessors counts those of all processor groups.
func LogicalProcessors() int {
	return int(windows.GetActiveProcessorCount(windows.ALL_PROCESSOR_GROUPS))
}

// Processors counts the sockets that are in use, and their cores.
func Processors() (sockets, cores int) {
	const relationCore, relationPackage = 0, 3
	return countProcessorRecords(relationPackage), countProcessorRecords(relationCore)
}

func countProcessorRecords(relation uintptr) (count int) {
	get := Kernel32("GetLogicalProcessorInformationEx")
	var size uint32
	_, _, _ = get.Call(relation, 0, uintptr(unsafe.Pointer(&size))) // fails, and gives the size
	records := make([]byte, size+1)
	if ok, _, _ := get.Call(relation, uintptr(unsafe.Pointer(&records[0])), uintptr(unsafe.Pointer(&size))); ok == 0 {
		return 0
	}
	for at := uint32(0); at+8 <= size; at += max(8, binary.LittleEndian.Uint32(records[at+4:])) {
		count++
	}
	return count
}

// CPUTimes are the seconds that a processor has spent. System includes Interrupt and DPC.
type CPUTimes struct {
	User, System, Idle, Interrupt, DPC float64
	Interrupts                         int
}

// plus adds n times another's times, so that -1 gives a difference.
func (t CPUTimes) plus(n int, o CPUTimes) CPUTimes {
	f := float64(n)
	return CPUTimes{t.User + f*o.User, t.System + f*o.System, t.Idle + f*o.Idle, t.Interrupt + f*o.Interrupt, t.DPC + f*o.DPC, t.Interrupts + n*o.Interrupts}
}

// Busy is the percentage of the time that was not idle.
func (t CPUTimes) Busy() float64 { return percent(t.User+t.System, t.User+t.System+t.Idle) }

// SumOf adds up the times of several processors.
func SumOf(each []CPUTimes) (sum CPUTimes) {
	for _, t := range each {
		sum = sum.plus(1, t)
	}
	return sum
}

// ReadCPUTimes returns the times of each processor in this process's group, which holds up to 64.
func ReadCPUTimes() ([]CPUTimes, error) {
	var raw [64]struct {
		idle, kernel, user, dpc, interrupt int64
		interrupts                         uint32
	}
	var size uint32
	err := windows.NtQuerySystemInformation(windows.SystemProcessorPerformanceInformation, unsafe.Pointer(&raw), uint32(unsafe.Sizeof(raw)), &size)
	if err != nil {
		return nil, err
	}
	var each []CPUTimes
	for _, r := range raw[:uintptr(size)/unsafe.Sizeof(raw[0])] {
		each = append(each, CPUTimes{seconds(r.user), seconds(r.kernel - r.idle), seconds(r.idle), seconds(r.interrupt), seconds(r.dpc), int(r.interrupts)})
	}
	return each, nil
}

// seconds reads a duration in the system's unit of 100 nanoseconds.
func seconds(ticks int64) float64 { return float64(ticks) / 1e7 }

// WatchCPUs returns the times that each processor spends in the next seconds.
func WatchCPUs(ctx context.Context, interval float64) ([]CPUTimes, error) {
	before, err := ReadCPUTimes()
	if err = cmp.Or(err, poll.Sleep(ctx, interval)); err != nil {
		return nil, err
	}
	spent, err := ReadCPUTimes()
	for i := range min(len(before), len(spent)) {
		spent[i] = spent[i].plus(-1, before[i])
	}
	return spent, err
}

// Activity counts the switches between threads and the system calls since the host started, modulo 2³².
func Activity() (switches, calls int, err error) {
	var counters [256]uint32 // SYSTEM_PERFORMANCE_INFORMATION, which grows with each release
	err = windows.NtQuerySystemInformation(windows.SystemPerformanceInformation, unsafe.Pointer(&counters), uint32(unsafe.Sizeof(counters)), nil)
	return int(counters[74]), int(counters[77]), err
}
