package psmod

import (
	"context"
	"os"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/procfs"
	"pinch/internal/textenc"
	"pinch/internal/value"
)

const allAttributes = `cmdline cpu_affinity cpu_num cpu_percent cpu_times create_time cwd environ exe gids io_counters ionice
	memory_full_info memory_info memory_maps memory_percent name net_connections nice num_ctx_switches num_fds num_threads
	open_files pid ppid status terminal threads uids username`

type procInfoArgs struct {
	PID        int      `salt:"pid"`
	Attributes []string `salt:"attrs,default=None"`
}

// procInfo returns some or all of what is known about a process, under psutil's names. What may not be read is None.
func procInfo(ctx context.Context, env *module.Env, a procInfoArgs) (value.Value, error) {
	p, ok := readProcess(a.PID)
	if !ok {
		return nil, module.Errorf("process PID not found (pid=%d)", a.PID)
	}
	if len(a.Attributes) == 0 {
		a.Attributes = strings.Fields(allAttributes)
	}
	info := value.NewDict()
	for _, name := range a.Attributes {
		if name == "username" {
			info.Set(name, p.username(ctx, env))
		} else if attribute := p.attribute(name); attribute != nil {
			info.Set(name, attribute)
		} else {
			return nil, module.Errorf("invalid attr name '%s'", name)
		}
	}
	return info, nil
}

// attribute returns nil for an unknown name.
func (p process) attribute(name string) any {
	switch name {
	case "cmdline":
		return p.cmdline()
	case "cpu_affinity":
		return cpuList(p.status("Cpus_allowed_list").Word(0))
	case "cpu_num":
		return p.stat.Int(statProcessor)
	case "cpu_percent": // psutil measures from its last look, and a job has none
		return 0.0
	case "cpu_times":
		return valuesOf(p.cpuTimes())
	case "create_time":
		return p.createTime()
	case "cwd", "exe":
		return p.link(name)
	case "environ":
		return p.environ()
	case "gids":
		return ids(p.status("Gid"))
	case "io_counters":
		return p.ioCounters()
	case "ionice":
		return ioPriority(p.pid)
	case "memory_full_info":
		return p.fullMemory()
	case "memory_info":
		return valuesOf(p.memory())
	case "memory_maps":
		return p.memoryMaps()
	case "memory_percent":
		sizes, _ := readMemory()
		resident, _ := value.AsFloat(p.memory().Get("rss"))
		return resident / float64(max(1, sizes.bytes("MemTotal"))) * 100
	case "name":
		return p.name()
	case "net_connections", "connections":
		return p.descriptors(p.connections)
	case "nice":
		return p.stat.Int(statNice)
	case "num_ctx_switches":
		return value.ListOf(p.status("voluntary_ctxt_switches").Int(0), p.status("nonvoluntary_ctxt_switches").Int(0))
	case "num_fds":
		return p.descriptors(func(fds []int) value.Value { return value.Int(len(fds)) })
	case "num_threads":
		return p.stat.Int(statThreads)
	case "open_files":
		return p.descriptors(p.openFiles)
	case "pid":
		return p.pid
	case "ppid":
		return p.stat.Int(statParent)
	case "status":
		return p.state()
	case "terminal":
		return terminalPath(p.stat.Int(statTerminal))
	case "threads":
		return p.threads()
	case "uids":
		return ids(p.status("Uid"))
	}
	return nil
}

func valuesOf(dict *value.Dict) *value.List {
	list := value.NewList()
	for _, v := range dict.All() {
		list.Append(v)
	}
	return list
}

// ids returns the real, effective and saved id.
func ids(row procfs.Row) value.Value { return value.ListOf(row.Int(0), row.Int(1), row.Int(2)) }

// cpuList expands text such as "0-3,8".
func cpuList(text string) value.Value {
	cpus := value.NewList()
	for part := range strings.SplitSeq(text, ",") {
		ends := procfs.Row(strings.Split(part, "-"))
		for cpu := ends.Int(0); cpu <= ends.Int(len(ends)-1); cpu++ {
			cpus.Append(value.Int(cpu))
		}
	}
	return cpus
}

// link is empty for a kernel thread, which has no program.
func (p process) link(name string) value.Value {
	target, err := os.Readlink(p.path(name))
	if os.IsPermission(err) {
		return value.None
	}
	return textenc.StrOrBytes(strings.TrimSuffix(target, " (deleted)"))
}

func (p process) environ() value.Value {
	text, err := procfs.Read(p.file("environ"))
	if os.IsPermission(err) {
		return value.None
	}
	variables := value.NewDict()
	for entry := range strings.SplitSeq(text, "\x00") {
		if name, content, ok := strings.Cut(entry, "="); ok {
			variables.Store(textenc.StrOrBytes(name), textenc.StrOrBytes(content))
		}
	}
	return variables
}

func (p process) ioCounters() value.Value {
	table, err := procfs.Table(p.file("io"))
	if err != nil {
		return value.None
	}
	counters := value.NewList()
	for name := range strings.FieldsSeq("syscr syscw read_bytes write_bytes rchar wchar") {
		counters.Append(value.Int(table[name].Int(0)))
	}
	return counters
}

func (p process) threads() value.Value {
	tids, _ := numbersIn(p.path("task"))
	threads := value.NewList()
	for _, tid := range tids {
		if thread, ok := readStat(p.file("task/"+strconv.Itoa(tid)), tid); ok {
			threads.Append(value.ListOf(tid, thread.stat.Seconds(statUserTime), thread.stat.Seconds(statUserTime+1)))
		}
	}
	return threads
}
