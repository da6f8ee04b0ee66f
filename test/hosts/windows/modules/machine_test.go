//go:build windows && hosts

package modules_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pinch/grains"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// matches checks the repr of each of some keys against a pattern.
func (m *testMinion) matches(got value.Value, patterns ...string) {
	m.t.Helper()
	for pair := range slices.Chunk(patterns, 2) {
		if text := value.Repr(value.OrNone(got.(*value.Dict).Get(pair[0]))); !regexp.MustCompile(`^(` + pair[1] + `)$`).MatchString(text) {
			m.t.Errorf("%s is %s, want %s", pair[0], text, pair[1])
		}
	}
}

const positive = `[1-9]\d*(\.\d+)?`

func TestGrains(t *testing.T) {
	m := newMinion(t)
	all, err := grains.Collect(t.Context(), m.minion.Config, m.minion.Log, nil)
	if err != nil {
		t.Fatal(err)
	}
	m.has(all, "{os: Windows, os_family: Windows, kernel: Windows, init: Windows, ps: tasklist.exe, groupname: '', osservicepack: null}")
	m.matches(all, "mem_total", positive, "num_cpus", fmt.Sprint(runtime.NumCPU()), "cpu_model", `'.+'`, "osfullname", `'Microsoft Windows .+'`,
		"osversion", `'10\.0\.\d+'`, "windowsdomaintype", `'(Workgroup|Domain)'`, "timezone", `'.+'`, "virtual", `'\w+'`, "disks", `\[.*\]`,
		"pending_reboot", "True|False", "ipv4", `\[.*'127\.0\.0\.1'.*\]`, "fqdn", `'.+'`, "username", `'(SYSTEM|.+\\\\.+)'`)
	if underWine() { // as Salt reports them there
		m.has(all, "{osrelease: '10', osfinger: Windows-10, cpuarch: AMD64, windowsdomain: Workgroup}")
		m.has(all.Get("locale_info"), "{defaultlanguage: English_United States, defaultencoding: '1252'}")
	}
}

func TestSystem(t *testing.T) {
	m := newMinion(t)
	name, _ := os.Hostname()
	m.matches(m.call("system.get_system_info"), "name", "'"+name+"'", "processor_cores", positive, "total_physical_memory", `'\d+\.\d{3}GB'`,
		"os_type", `'(Work Station|Server|Domain Controller)'`, "domain_role", `'\w+ .+'`, "last_boot", `'2\d{3}-.+'`)

	description := m.call("system.get_computer_desc")
	t.Cleanup(func() { m.call("system.set_computer_desc", description) })
	m.has(m.state("system.computer_desc", "{name: Pinch tést}"), "{result: true, comment: Computer description successfully changed to 'Pinch tést'}")
	m.has(m.state("system.computer_desc", "{name: Pinch tést}"), "{result: true, changes: {}}")

	m.has(m.state("system.computer_name", "{name: '"+strings.ToUpper(name)+"'}"), "{result: true, changes: {}}")
	m.has(m.state("system.hostname", "{name: pinch-next, test: true}"), "{result: null}")
	const parameters = `SYSTEM\CurrentControlSet\Services\Tcpip\Parameters`
	t.Cleanup(func() { m.call("reg.set_value", "HKLM", parameters, "NV Hostname", name) })
	m.call("reg.set_value", "HKLM", parameters, "NV Hostname", "pinch-next")
	m.has(m.call("system.get_pending_reboot_details"), "{Pending Computer Rename: true, Pending Join Domain: false}")
	m.has(m.state("system.computer_name", "{name: pinch-next}"),
		`{changes: {}, comment: "The current computer name is '`+name+`', but will be changed to 'pinch-next' on the next reboot"}`)
	m.has(m.state("system.reboot", "{name: x, test: true}"), "{result: null, comment: Will attempt to schedule a reboot}")
	m.fails("timeout must be", "system.shutdown", module.Kw("timeout", -1))
	m.fails("Must specify a password", "system.join_domain", "pinch.invalid", "ann")
	if !underWine() { // which only pretends to
		m.returns("true", "system.reboot", 600)
		m.returns("true", "system.shutdown_abort")
	}
}

func TestProcesses(t *testing.T) {
	m := newMinion(t)
	mark := fmt.Sprintf("pinch mark %d", os.Getpid())
	child := exec.Command(self(t), "linger", mark)
	stdin, err := child.StdinPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	pid := child.Process.Pid
	m.returns(fmt.Sprintf("{ppid: %d, exe: '%s', cmdline: ['%[2]s', linger, %s], status: running}", os.Getpid(), self(t), mark),
		"ps.proc_info", pid, []string{"ppid", "exe", "cmdline", "status"})
	if user := m.call("ps.proc_info", pid).(*value.Dict).Get("username"); user != m.call("user.current", true) {
		t.Errorf("the child runs as %s", value.Repr(user))
	}
	listed, _ := m.call("status.procs").(*value.Dict).Lookup(value.Int(pid))
	m.matches(listed, "cmd", `'.+ linger "`+mark+`"'`, "name", `'.+\.exe'`)
	m.returns(fmt.Sprintf("[%d]", pid), "ps.pgrep", mark, module.Kw("full", true))
	m.returns("null", "ps.pgrep", mark, `nobody\here`, true)
	m.fails("Windows has no signal 1", "ps.kill_pid", pid, 1)
	m.returns("true", "ps.kill_pid", pid)
	if _ = child.Wait(); child.ProcessState.ExitCode() != 15 {
		t.Errorf("the child ended with %v", child.ProcessState)
	}
	m.returns("null", "ps.pkill", mark, module.Kw("full", true))
	m.matches(value.Listify(m.call("ps.top", 1, 0.05))[0], "status", "'running'", "mem", `\{'rss': \d+, .+`)
}

func TestResources(t *testing.T) {
	m := newMinion(t)
	m.matches(m.call("ps.virtual_memory"), "total", positive, "available", positive)
	m.matches(m.call("ps.cpu_times"), "user", positive)
	m.matches(m.call("ps.network_io_counters"), "bytes_sent", `\d+`)
	m.matches(m.call("status.cpustats"), "btime", positive, "processes", positive)
	m.matches(m.call("status.meminfo"), "VmallocTotal", `\{'unit': 'G', 'value': `+positive+`\}`)
	m.matches(m.call("status.diskusage", true), "total", `'`+positive+`[GT]B'`)
	m.matches(m.call("disk.usage").(*value.Dict).Get(`C:\`), "1K-blocks", `\d+\.\d+`, "capacity", `'\d+%'`)
	m.matches(value.DictOf("each", m.call("ps.cpu_percent", 0.05, true), "up", m.call("status.uptime", true), "drives", m.call("ps.disk_partition_usage")),
		"each", fmt.Sprintf(`\[(\d+\.\d(, )?){%d}\]`, wininfo.LogicalProcessors()), "up", `'(\d+ days?, )?\d+:\d\d:\d\d\.\d{6}'`,
		"drives", `.*'device': 'C:\\\\', .*'opts': 'rw,fixed', 'total': .*`)
	m.fails("'status.diskstats' is not available", "status.diskstats")
}

func TestNetwork(t *testing.T) {
	m := newMinion(t)
	var loopback string
	for name, iface := range m.call("network.interfaces").(*value.Dict).Fields() {
		if addrs := value.Listify(iface.(*value.Dict).Get("inet")); len(addrs) > 0 && addrs[0].(*value.Dict).GetStr("address") == "127.0.0.1" {
			loopback = name
			m.has(addrs[0], "{netmask: 255.0.0.0, broadcast: 127.255.255.255, gateway: ''}")
		}
	}
	m.returns("127.0.0.1", "network.interface_ip", loopback)
	m.returns("[127.0.0.1]", "network.ip_addrs", loopback, true)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	sockets := value.Listify(m.call("network.netstat"))
	own := slices.IndexFunc(sockets, func(s value.Value) bool { return s.(*value.Dict).GetStr("local-address") == listener.Addr().String() })
	if own < 0 {
		t.Fatalf("netstat lacks %s", listener.Addr())
	}
	m.has(sockets[own], "{proto: TCP, remote-address: '0.0.0.0:0', state: LISTENING}")
	if !underWine() { // where the sockets belong to Wine's server
		m.has(sockets[own], fmt.Sprintf("{program: '%d'}", os.Getpid()))
	}
	m.minion.Config = m.minion.Config.With(value.DictOf("publish_port", port))
	m.returns("false", "status.master", "127.0.0.1")
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	m.returns("true", "status.master", "127.0.0.1")
	m.has(m.call("network.connect", "127.0.0.1", port), "{result: true}")
	m.fails("is not a host name", "network.ping", "-t")
}
