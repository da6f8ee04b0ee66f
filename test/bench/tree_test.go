//go:build bench && linux

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// tree is a process with all its descendants, by the id of the first.
type tree int

// clockTick is the unit of the times in /proc, on every Linux.
const clockTick = 10 * time.Millisecond

func procFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name)) // a process may end at any moment
	return string(text)
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// pids leaves out the shell that the lab puts beside each program to end it.
func (t tree) pids() []int {
	children := map[int][]int{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid := number(filepath.Base(folder))
		if fields := statFields(pid); len(fields) > 1 {
			children[number(fields[1])] = append(children[number(fields[1])], pid)
		}
	}
	all := []int{int(t)}
	for i := 0; i < len(all); i++ {
		for _, child := range children[all[i]] {
			if !strings.Contains(procFile(child, "cmdline"), "kill -KILL 0") {
				all = append(all, child)
			}
		}
	}
	return all
}

// statFields starts with the third field of stat, since the second is a name that may hold spaces.
func statFields(pid int) []string {
	stat := procFile(pid, "stat")
	return strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
}

// cpu is the user and system time so far, with that of the children that have ended.
func (t tree) cpu() time.Duration {
	ticks := 0
	for _, pid := range t.pids() {
		if fields := statFields(pid); len(fields) > 14 {
			for _, field := range fields[11:15] {
				ticks += number(field)
			}
		}
	}
	return time.Duration(ticks) * clockTick
}

// pss is in MB.
func (t tree) pss() float64 { return t.megabytes("Pss") }

// anonymous leaves out the program's own pages, which the kernel can drop at any time.
func (t tree) anonymous() float64 { return t.megabytes("Pss_Anon") }

func (t tree) megabytes(field string) float64 {
	kilobytes := 0
	for _, pid := range t.pids() {
		if _, rest, found := strings.Cut(procFile(pid, "smaps_rollup"), "\n"+field+":"); found {
			kilobytes += number(strings.Fields(rest)[0])
		}
	}
	return float64(kilobytes) * 1024 / 1e6
}

// count says how many of the processes run a program.
func (t tree) count(program string) int {
	n := 0
	for _, pid := range t.pids() {
		if procFile(pid, "comm") == program+"\n" {
			n++
		}
	}
	return n
}

// peakPSS samples the memory while work runs.
func (t tree) peakPSS(work func()) float64 {
	done, peak := make(chan struct{}), make(chan float64, 1)
	go func() {
		for most := 0.0; ; {
			most = max(most, t.pss())
			select {
			case <-done:
				peak <- most
				return
			case <-time.After(40 * time.Millisecond):
			}
		}
	}()
	func() {
		defer close(done)
		work()
	}()
	return <-peak
}
