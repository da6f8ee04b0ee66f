//go:build windows && hosts

// Package setup_test installs, upgrades and removes the service, without a master, under Wine or on a throwaway host.
package setup_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"pinch/internal/host"
	"pinch/internal/scm"
	"pinch/internal/testenv"
	"pinch/service"
	"pinch/test/hosts/windows/internal/builds"
)

const (
	serviceName = "salt-minion"
	saltKey     = `SOFTWARE\Salt Project\Salt`
	// masterless keeps the daemon off the network.
	masterless = "master_type: disable\nfile_client: local\nenable_fqdns_grains: false\n"
)

func needRealWindows(t *testing.T) {
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		t.Skip("Wine accepts this and does nothing")
	}
}

// machine is a host without Salt or Pinch, and is that again after the test.
type machine struct {
	*testing.T
	builds, root, programs string
}

func newMachine(t *testing.T) machine {
	m := machine{t, builds.Dir(t), filepath.Join(os.Getenv("ProgramData"), "Salt Project", "Salt"), filepath.Join(os.Getenv("ProgramFiles"), "Pinch")}
	_, keyErr := registry.OpenKey(registry.LOCAL_MACHINE, saltKey, registry.QUERY_VALUE)
	if !host.IsAdministrator() || m.command() != "" || keyErr == nil || exists(m.root) || exists(os.Getenv("SystemDrive")+`\salt`) {
		t.Fatal("these tests need an administrator, on a throwaway host that has never had Salt")
	}
	t.Cleanup(func() {
		_, _ = m.try(m.build("pinch.exe"), "uninstall") // each of these finds nothing to do after a test that passes
		_ = service.Windows{}.Do(context.Background(), service.Stop, serviceName)
		_ = scm.Delete(serviceName)
		m.must(registry.DeleteKey(registry.LOCAL_MACHINE, saltKey))
		testenv.Eventually(t, "the files can be removed", func() bool {
			return m.command() == "" && errors.Join(os.RemoveAll(m.root), os.RemoveAll(m.programs)) == nil
		})
	})
	return m
}

func (m machine) run(name string, step func(machine)) bool {
	return m.Run(name, func(t *testing.T) {
		m.T = t
		step(m)
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (m machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m machine) build(name string) string { return filepath.Join(m.builds, name) }

func (m machine) write(path, text string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(path), 0o755))
	m.must(os.WriteFile(path, []byte(text), 0o644))
}

func (m machine) try(program string, args ...string) (string, error) {
	out, err := exec.Command(program, args...).CombinedOutput()
	return string(out), err
}

// expect runs a program that must succeed and print a text.
func (m machine) expect(want, program string, args ...string) {
	m.Helper()
	if out, err := m.try(program, args...); err != nil || !strings.Contains(out, want) {
		m.Fatalf("%s %s: want %q, got %v\n%s", program, args, want, err, out)
	}
}

// refuses runs a program that must fail and print a text.
func (m machine) refuses(want, program string, args ...string) {
	m.Helper()
	if out, err := m.try(program, args...); err == nil || !strings.Contains(out, want) {
		m.Fatalf("%s %s: want a failure with %q, got %v\n%s", program, args, want, err, out)
	}
}

func (m machine) saltCall() string { return filepath.Join(m.programs, "SALT-CALL.EXE") }

// command returns the service's command line, or "" if there is no service.
func (m machine) command() string {
	config, _ := scm.QueryConfig(serviceName)
	return config.CommandLine
}

// daemon returns the process of the service, which must be running this program.
func (m machine) daemon(program string) int {
	m.Helper()
	status, err := scm.QueryStatus(serviceName)
	if err != nil || status.CurrentState != windows.SERVICE_RUNNING || !strings.Contains(m.command(), program) {
		m.Fatalf("want %s running, got %s in the state %d, %v", program, m.command(), status.CurrentState, err)
	}
	return int(status.ProcessId)
}

func (m machine) onPath() bool {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SYSTEM\CurrentControlSet\Control\Session Manager\Environment`, registry.QUERY_VALUE)
	m.must(err)
	defer key.Close()
	path, _, _ := key.GetStringValue("Path")
	return strings.Contains(path, m.programs)
}
