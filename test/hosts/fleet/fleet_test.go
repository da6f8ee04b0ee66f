//go:build linux && hosts

// Package fleet_test installs, upgrades and removes Pinch's packages on an apt host and a dnf host,
// under a real master in an OCI container.
package fleet_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"pinch/test/internal/testhost"
	"pinch/test/internal/tools"
)

const patience = 3 * time.Minute

type fleet struct {
	t            *testing.T
	venv, master string
	hosts        map[string]*testhost.Host // by minion id, which is also the name of the root
}

func newFleet(t *testing.T) *fleet {
	testhost.Require(t)
	f := &fleet{t: t, venv: tools.Salt(t, "3008"), master: t.TempDir(), hosts: map[string]*testhost.Host{}}
	port := freePort(t)
	fill := strings.NewReplacer("$VENV", f.venv, "$DIR", f.master, "$PORT", port, "$PUBLISH_PORT", freePort(t))
	unpack(t, "master.txtar", f.master, fill)
	salt := testhost.Mount{Source: f.venv}
	console := testhost.StartContainer(t, []testhost.Mount{salt, {Source: f.master, Writable: true}},
		filepath.Join(f.venv, "bin", "salt-master"), "-c", filepath.Join(f.master, "etc"))

	packages := buildPackages(t, fill)
	for _, root := range []string{testhost.Debian, testhost.Rocky} {
		f.hosts[root] = testhost.Boot(t, testhost.Options{
			Root: root, SharedNetwork: true, Mounts: []testhost.Mount{salt, {Source: packages, Target: "/mnt"}},
		})
	}
	t.Cleanup(func() {
		if t.Failed() {
			f.showLogs(console)
		}
	})
	return f
}

func (f *fleet) showLogs(console string) {
	output, _ := os.ReadFile(console)
	f.t.Logf("the master's output:\n%s", output)
	for id, h := range f.hosts {
		output, _ := h.Command(context.Background(), "journalctl", "-n", "40", "-u", "salt-minion").CombinedOutput()
		f.t.Logf("the journal of %s:\n%s", id, output)
	}
}

// buildPackages fills two folders. "old" has Salt's stand-ins and Pinch 1.0.0. "new" has 1.1.0, a 0.8.0 whose program
// cannot start, and a 0.9.0 that starts but looks for its master on a closed port.
func buildPackages(t *testing.T, fill *strings.Replacer) string {
	top, work, out := tools.Top(t), t.TempDir(), t.TempDir()
	wrap := func(program, version, repo string) {
		run(t, top, "scripts/package", program, version, runtime.GOARCH, filepath.Join(out, repo))
	}
	for version, repo := range map[string]string{"1.0.0": "old", "1.1.0": "new"} {
		bin := filepath.Join(out, version)
		run(t, top, "make", "build", "CGO_ENABLED=0", "VERSION="+version, "BIN="+bin)
		wrap(filepath.Join(bin, "pinch"), version, repo)
	}
	for version, program := range map[string]string{
		"0.8.0": "\x7fELF is all there is",
		"0.9.0": "#!/bin/sh\n[ \"$1\" != version ] || exec echo pinch 0.9.0\nexec /mnt/1.1.0/pinch minion -c /mnt/astray\n",
	} {
		write(t, filepath.Join(work, version), program)
		wrap(filepath.Join(work, version), version, "new")
	}
	write(t, filepath.Join(out, "astray", "minion"), "master: 127.0.0.1\nmaster_port: 1\nenable_fqdns_grains: False\n")

	unpack(t, "standins.txtar", work, fill)
	for _, name := range []string{"salt-common", "salt-master", "salt-minion"} {
		for _, kind := range []string{"deb", "rpm"} {
			run(t, work, filepath.Join(top, "scripts", "nfpm"), "package", "-f", name+".yaml", "-p", kind, "-t", filepath.Join(out, "old"))
		}
	}
	return out
}

// onHosts runs the script that fits each host's package manager.
func (f *fleet) onHosts(apt, dnf string) {
	f.t.Helper()
	f.hosts[testhost.Debian].Run(f.t, "export DEBIAN_FRONTEND=noninteractive; "+apt)
	f.hosts[testhost.Rocky].Run(f.t, dnf)
}

func (f *fleet) onAll(script string) {
	f.t.Helper()
	f.onHosts(script, script)
}

// cli runs one of the master's commands. Their exit codes say less than their output.
func (f *fleet) cli(program string, args ...string) string {
	f.t.Helper()
	args = append([]string{"-c", filepath.Join(f.master, "etc")}, args...)
	output, _ := exec.CommandContext(f.t.Context(), filepath.Join(f.venv, "bin", program), args...).Output()
	return string(output)
}

// ask returns each minion's return as JSON. The timeout is long because find_job gets no answer during a restart.
func (f *fleet) ask(timeout time.Duration, args ...string) map[string]string {
	f.t.Helper()
	flags := []string{"--out=json", "--timeout", fmt.Sprint(timeout.Seconds())}
	decoder := json.NewDecoder(strings.NewReader(f.cli("salt", append(flags, args...)...)))
	returns := map[string]string{}
	for {
		var one map[string]any
		if decoder.Decode(&one) != nil {
			return returns
		}
		for id, ret := range one {
			text, _ := json.Marshal(ret)
			returns[id] = string(text)
		}
	}
}

// expect runs a function on the whole fleet, and wants each text in each return.
func (f *fleet) expect(call []string, texts ...string) {
	f.t.Helper()
	returns := f.ask(patience, append([]string{"*"}, call...)...)
	for id := range f.hosts {
		for _, text := range texts {
			if !strings.Contains(returns[id], text) {
				f.t.Fatalf("%q on %s: no %s in %s", call, id, text, returns[id])
			}
		}
	}
}

// awaitVersion waits until every minion answers as that version of Pinch, or as the Python minion for "".
func (f *fleet) awaitVersion(version string) {
	f.t.Helper()
	f.await("minions of version "+version, func() bool {
		returns := f.ask(5*time.Second, "*", "grains.get", "pinch_version")
		want := fmt.Sprintf("%q", version)
		return returns[testhost.Debian] == want && returns[testhost.Rocky] == want
	})
}

func (f *fleet) await(what string, done func() bool) {
	f.t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Second) {
		if time.Since(start) > patience {
			f.t.Fatal("gave up waiting for " + what)
		}
	}
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func unpack(t *testing.T, name, dir string, fill *strings.Replacer) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		write(t, filepath.Join(dir, file.Name), fill.Replace(string(file.Data)))
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, dir string, argv ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}
