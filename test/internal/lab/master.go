//go:build unix

package lab

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pinch/internal/json"
	"pinch/internal/value"
	"pinch/test/internal/tools"
)

// Config holds Salt settings, as the Go values that value.Of takes.
type Config = map[string]any

// Master is a real salt-master on 127.0.0.1. Its methods take the test that calls them, so subtests can share it.
type Master struct {
	// Root holds etc, states, pillar, and the master's own pki, cache and sock.
	Root              string
	Port, PublishPort int

	venv    string
	config  Config
	process *Process
	driver  *driver
	events  eventLog
}

// StartMaster starts a master of a release such as "3008", with extra on top of the lab's settings,
// and returns once it answers.
func StartMaster(t testing.TB, release string, extra Config) *Master {
	t.Helper()
	m := &Master{Root: TempDir(t), Port: FreePort(t), PublishPort: FreePort(t), venv: tools.Salt(t, release)}
	m.config = commonConfig(t, m.Root)
	maps.Copy(m.config, Config{
		"id": "lab-master", "interface": "127.0.0.1", "ret_port": m.Port, "publish_port": m.PublishPort,
		"worker_threads": 2, "fileserver_list_cache_time": 0,
		"file_roots":   value.DictOf("base", []string{filepath.Join(m.Root, "states")}),
		"pillar_roots": value.DictOf("base", []string{filepath.Join(m.Root, "pillar")}),
	})
	m.Configure(t, extra)
	t.Cleanup(func() {
		if m.driver != nil {
			m.driver.process.finish(t)
		}
		if m.process != nil {
			m.process.finish(t)
		}
	})
	m.Start(t)
	return m
}

func commonConfig(t testing.TB, root string) Config {
	me, err := user.Current()
	must(t, err)
	return Config{
		"root_dir": root, "user": me.Username, "master": "127.0.0.1",
		"pki_dir": filepath.Join(root, "pki"), "cachedir": filepath.Join(root, "cache"), "sock_dir": filepath.Join(root, "sock"),
		"enable_fqdns_grains": false, "enable_gpu_grains": false,
	}
}

func writeConfig(t testing.TB, path string, config Config) {
	t.Helper()
	text, err := json.Dump(value.Of(config), json.Options{KeepUnicode: true})
	must(t, err)
	WriteFile(t, path, text+"\n")
}

// FreePort returns a loopback port that stays reserved for t. It is below the range that the system hands out,
// so nothing takes it while its master restarts.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 1000 {
		port := 20000 + rand.N(12000)
		address := fmt.Sprint("127.0.0.1:", port)
		// Holding the same number in UDP tells other test processes that it is taken.
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		if canListen(address) {
			return port
		}
	}
	t.Fatal("no free port")
	return 0
}

// Configure changes settings, from the next Start on.
func (m *Master) Configure(t testing.TB, changes Config) {
	t.Helper()
	maps.Copy(m.config, changes)
	writeConfig(t, filepath.Join(m.Root, "etc", "master"), m.config)
}

// Address returns the master's request address, as host:port.
func (m *Master) Address() string { return "127.0.0.1:" + strconv.Itoa(m.Port) }

// Start starts a master that was stopped. Its events are heard from the first one on.
func (m *Master) Start(t testing.TB) {
	t.Helper()
	must(t, os.RemoveAll(filepath.Join(m.Root, "sock")))
	m.driver = startDriver(t, m)
	m.process = spawn(t, m.command(context.Background(), "salt-master"), filepath.Join(m.Root, "master.log"))
	Eventually(t, "the master's ports", func() bool {
		select {
		case <-m.process.Exited():
			t.Fatalf("the master has exited:\n%s", m.Log())
		default:
		}
		return listens(m.Port) && listens(m.PublishPort)
	})
	m.driver.call(t, value.DictOf("op", "ready"))
}

func listens(port int) bool {
	conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// Stop kills the master, and returns once its ports are closed.
func (m *Master) Stop(t testing.TB) {
	t.Helper()
	m.driver.process.Kill()
	m.process.Kill()
	Eventually(t, "the master's ports to close", func() bool { return !listens(m.Port) && !listens(m.PublishPort) })
}

// Restart is Stop and then Start. The master comes back with a new job key.
func (m *Master) Restart(t testing.TB) {
	t.Helper()
	m.Stop(t)
	m.Start(t)
}

// Reinstall is Restart under another release, with the same keys, settings and cache.
func (m *Master) Reinstall(t testing.TB, release string) {
	t.Helper()
	m.venv = tools.Salt(t, release)
	m.Restart(t)
}

// PID returns the id of the master's first process.
func (m *Master) PID() int { return m.process.PID() }

// Log returns the master's warnings and errors.
func (m *Master) Log() string { return m.process.Log() }

// WriteState writes a file of the base environment, such as "top.sls".
func (m *Master) WriteState(t testing.TB, name, content string) {
	t.Helper()
	WriteFile(t, filepath.Join(m.Root, "states", name), content)
}

// WritePillar writes a file of the base pillar.
func (m *Master) WritePillar(t testing.TB, name, content string) {
	t.Helper()
	WriteFile(t, filepath.Join(m.Root, "pillar", name), content)
}

func (m *Master) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	args = append([]string{"-c", filepath.Join(m.Root, "etc")}, args...)
	return exec.CommandContext(ctx, filepath.Join(m.venv, "bin", program), args...)
}

// Run runs salt, salt-key, salt-run or salt-cp against the master, and returns its standard output and exit code.
// Each costs seconds: Call and the key methods do not.
func (m *Master) Run(t testing.TB, program string, args ...string) (output string, code int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	stdout, err := m.command(ctx, program, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		t.Logf("%s %s: %v\n%s", program, strings.Join(args, " "), err, failed.Stderr)
		return string(stdout), failed.ExitCode()
	}
	must(t, err)
	return string(stdout), 0
}

// WaitForKey waits until the master has a minion's key in a folder: minions, minions_pre, minions_rejected
// or minions_denied.
func (m *Master) WaitForKey(t testing.TB, folder, id string) {
	t.Helper()
	Eventually(t, "the key of "+id+" in "+folder, func() bool {
		_, err := os.Stat(filepath.Join(m.Root, "pki", folder, id))
		return err == nil
	})
}

// AcceptKey waits for a minion's pending key and accepts it.
func (m *Master) AcceptKey(t testing.TB, id string) {
	t.Helper()
	m.WaitForKey(t, "minions_pre", id)
	m.driver.call(t, value.DictOf("op", "key", "action", "accept", "id", id))
}

// RejectKey waits for a minion's pending key and rejects it. Like DeleteKey, it makes the master rotate its job key.
func (m *Master) RejectKey(t testing.TB, id string) {
	t.Helper()
	m.WaitForKey(t, "minions_pre", id)
	m.driver.call(t, value.DictOf("op", "key", "action", "reject", "id", id))
}

// DeleteKey deletes a minion's key. The master then rotates its job key, within its loop_interval.
func (m *Master) DeleteKey(t testing.TB, id string) {
	t.Helper()
	m.driver.call(t, value.DictOf("op", "key", "action", "delete_key", "id", id))
}

// RotateKey has the master replace its job key, as it does when a minion's key is deleted. That takes up to its
// loop_interval.
func (m *Master) RotateKey(t testing.TB) (done func() bool) {
	t.Helper()
	before := len(m.EventsFrom(0))
	request := filepath.Join(m.Root, "cache", ".dfn")
	must(t, os.WriteFile(request+".new", fmt.Append(nil, m.config["id"]), 0o400))
	must(t, os.Rename(request+".new", request))
	return func() bool {
		return slices.ContainsFunc(m.EventsFrom(before), func(e Event) bool { return e.Tag == "key" })
	}
}

// MinionDir writes the configuration of a minion of this master, Python or Pinch, into the etc folder of
// a new root, and returns that root.
func (m *Master) MinionDir(t testing.TB, id string, extra Config) string {
	t.Helper()
	root := TempDir(t)
	config := commonConfig(t, root)
	maps.Copy(config, Config{"id": id, "master_port": m.Port, "acceptance_wait_time": 1})
	maps.Copy(config, extra)
	writeConfig(t, filepath.Join(root, "etc", "minion"), config)
	return root
}

// StartPythonMinion starts the salt-minion of the master's release in a root from MinionDir. It does not wait for it.
func (m *Master) StartPythonMinion(t testing.TB, root string) *Process {
	t.Helper()
	cmd := exec.Command(filepath.Join(m.venv, "bin", "salt-minion"), "-c", filepath.Join(root, "etc"), "--disable-keepalive")
	return Spawn(t, cmd, filepath.Join(root, "minion.log"))
}
