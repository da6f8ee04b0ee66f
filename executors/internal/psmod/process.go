package psmod

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/procfs"
	"pinch/internal/value"
)

// Columns of /proc/PID/stat, counted from the one after the name.
const (
	statState     = 0
	statParent    = 1
	statTerminal  = 4
	statUserTime  = 11
	statNice      = 16
	statThreads   = 17
	statStart     = 19
	statProcessor = 36
	statIOWait    = 39
)

// process is a process or a thread, as it was when it was read. Its other files may be gone or closed to us.
type process struct {
	pid  int
	comm string
	stat procfs.Row
}

func readProcess(pid int) (process, bool) { return readStat(strconv.Itoa(pid), pid) }

func readStat(dir string, pid int) (process, bool) {
	text, err := procfs.Read(dir + "/stat")
	// The name may hold spaces and brackets of its own.
	start, end := strings.Index(text, "("), strings.LastIndex(text, ")")
	if err != nil || start < 0 || end < start {
		return process{}, false
	}
	return process{pid, text[start+1 : end], strings.Fields(text[end+1:])}, true
}

// numbersIn returns the entries of a folder that are numbers, in order.
func numbersIn(dir string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	var numbers []int
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

func allProcesses() ([]process, error) {
	pids, err := numbersIn("/proc")
	var all []process
	for _, pid := range pids {
		if p, ok := readProcess(pid); ok {
			all = append(all, p)
		}
	}
	return all, err
}

// file names one of the process's files for procfs.
func (p process) file(name string) string { return fmt.Sprintf("%d/%s", p.pid, name) }

func (p process) path(name string) string { return "/proc/" + p.file(name) }

// again reads the process anew, unless it has ended and perhaps left its pid to another.
func (p process) again() (process, bool) {
	now, ok := readProcess(p.pid)
	return now, ok && now.stat.Word(statStart) == p.stat.Word(statStart)
}

func (p process) cmdline() []string {
	text, _ := procfs.Read(p.file("cmdline"))
	if text = strings.ToValidUTF8(text, "\uFFFD"); text == "" {
		return nil
	}
	args := strings.Split(strings.TrimSuffix(text, "\x00"), "\x00")
	if len(args) == 1 { // a process that rewrites its title sets the words apart by spaces
		return strings.Split(args[0], " ")
	}
	return args
}

func (p process) name() string {
	const longestComm = 15
	if len(p.comm) >= longestComm {
		if program := path.Base(procfs.Row(p.cmdline()).Word(0)); strings.HasPrefix(program, p.comm) {
			return program
		}
	}
	return strings.ToValidUTF8(p.comm, "\uFFFD")
}

// status returns the words of one line of /proc/PID/status.
func (p process) status(name string) procfs.Row {
	table, _ := procfs.Table(p.file("status"))
	return table[name]
}

// username returns the name of the real user, or the uid as text when it has no name.
func (p process) username(ctx context.Context, env *module.Env) string {
	uids := p.status("Uid")
	if len(uids) > 0 {
		if user, ok := env.Accounts.UserByID(ctx, int(uids.Int(0))); ok {
			return user.Name
		}
	}
	return uids.Word(0)
}

func (p process) state() string {
	names := strings.Fields("running sleeping disk-sleep stopped tracing-stop zombie dead dead wake-kill waking idle parked")
	if i := strings.Index("RSDTtZXxKWIP", p.stat.Word(statState)); i >= 0 {
		return names[i]
	}
	return "?"
}

func (p process) createTime() float64 {
	boot, _ := bootSeconds()
	return p.stat.Seconds(statStart) + float64(boot)
}

func (p process) ticksUsed() int64 { return p.stat.Int(statUserTime) + p.stat.Int(statUserTime+1) }

func (p process) cpuTimes() *value.Dict {
	seconds := func(i int) float64 { return p.stat.Seconds(statUserTime + i) }
	return value.DictOf("user", seconds(0), "system", seconds(1), "children_user", seconds(2), "children_system", seconds(3),
		"iowait", p.stat.Seconds(statIOWait))
}

func (p process) memory() *value.Dict {
	text, _ := procfs.Read(p.file("statm"))
	pages := procfs.Row(strings.Fields(text))
	bytes := func(i int) int64 { return pages.Int(i) * int64(os.Getpagesize()) }
	return value.DictOf("rss", bytes(1), "vms", bytes(0), "shared", bytes(2), "text", bytes(3), "lib", bytes(4), "data", bytes(5), "dirty", bytes(6))
}
