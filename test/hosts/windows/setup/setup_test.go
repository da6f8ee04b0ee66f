//go:build windows && hosts

package setup_test

import (
	"os"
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

func TestLifeOnANewHost(t *testing.T) {
	m := newMachine(t)
	if m.run("install", install) {
		m.run("other users are shut out", checkACLs)
		m.run("a crash is recovered from", crash)
		m.run("bad sources change nothing", refuseSources)
		m.run("a broken version is rolled back", rollBack)
		m.run("upgrade", upgrade)
		m.run("a start that fails says why", failToStart)
		m.run("the service's account is let in", changeAccount)
		m.run("uninstall", uninstall)
	}
}

func install(m machine) {
	m.write(m.root+`\conf\minion.d\test.conf`, masterless)
	m.expect("is installed", m.build("pinch.exe"), "install", "--master", "127.0.0.1", "--id", "wéb: 1")
	m.daemon(m.programs)
	m.expect("wéb: 1", m.saltCall(), "config.get", "id")
	if config, _ := scm.QueryConfig(serviceName); config.StartType != windows.SERVICE_AUTO_START || !m.onPath() {
		m.Errorf("the start type is %d, and on PATH is %v", config.StartType, m.onPath())
	}
	m.refuses("already running", m.programs+`\salt-minion.exe`)
}

func checkACLs(m machine) {
	needRealWindows(m.T)
	for _, path := range []string{`conf\minion`, `conf\minion.d\test.conf`, `conf\pki\minion`, `var\cache\salt\minion`} {
		descriptor, err := windows.GetNamedSecurityInfo(filepath.Join(m.root, path), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		m.must(err)
		if acl := descriptor.String(); strings.Count(acl, "(") != 2 || !strings.Contains(acl, "FA;;;SY)") || !strings.Contains(acl, "FA;;;BA)") {
			m.Errorf("%s has %s", path, acl)
		}
	}
}

func crash(m machine) {
	needRealWindows(m.T)
	before := m.daemon(m.programs)
	process, err := os.FindProcess(before)
	m.must(err)
	defer func() { _ = process.Release() }()
	m.must(process.Kill())
	testenv.Eventually(m, "the service runs again", func() bool {
		status, _ := scm.QueryStatus(serviceName)
		return status.CurrentState == windows.SERVICE_RUNNING && int(status.ProcessId) != before
	})
}

// upgradeSays checks what pinch.upgrade prints, whatever its exit code.
func (m machine) upgradeSays(want, version string, args ...string) {
	m.Helper()
	out, _ := m.try(m.saltCall(), append([]string{"--out=json", "pinch.upgrade", version}, args...)...)
	if !strings.Contains(out, want) {
		m.Errorf("pinch.upgrade %s %s: want %q in\n%s", version, args, want, out)
	}
}

func refuseSources(m machine) {
	before, next := m.daemon(m.programs), "source="+m.build("next.zip")
	m.upgradeSays("nothing was changed: salt://pinch/pinch-1.2.3-windows-", "1.2.3")
	m.upgradeSays("the source is of version "+builds.NextVersion, "1.2.3", next)
	m.upgradeSays("does not match the source_hash", builds.NextVersion, next, "source_hash=sha256="+strings.Repeat("a", 64))
	m.upgradeSays("needs a source_hash", builds.NextVersion, "source=http://127.0.0.1:1/pinch.zip")
	m.upgradeSays("cannot start", builds.NextVersion, "source="+m.root+`\conf\minion`)
	if m.daemon(m.programs) != before {
		m.Error("the daemon was restarted")
	}
}

func rollBack(m machine) {
	m.upgradeSays(builds.Version+" was put back: the daemon did not sign in", builds.BrokenVersion, "source="+m.build("standin.exe"), "timeout=1")
	m.expect(builds.Version, m.saltCall(), "pinch.version")
	m.daemon(m.programs)
}

func upgrade(m machine) {
	before := m.daemon(m.programs)
	m.upgradeSays("was changed from "+builds.Version+" to "+builds.NextVersion, builds.NextVersion, "source="+m.build("next.zip"))
	m.upgradeSays("is already installed", builds.NextVersion)
	m.expect(builds.NextVersion, m.saltCall(), "pinch.version")
	if m.daemon(m.programs) == before {
		m.Error("the daemon was not restarted")
	}
}

func failToStart(m machine) {
	bad := m.root + `\conf\minion.d\bad.conf`
	m.write(bad, "master_port: [\n")
	defer os.Remove(bad)
	m.refuses("bad.conf", m.build("pinch.exe"), "install")
	m.expect(builds.NextVersion, m.programs+`\pinch.exe`, "version")

	if err := (service.Windows{}).Do(m.Context(), service.Restart, serviceName); err == nil {
		m.Error("the service started")
	}
	if log, _ := os.ReadFile(m.root + `\var\log\salt\minion.stderr`); !strings.Contains(string(log), "bad.conf") {
		m.Errorf("its standard error has %q", log)
	}
}

func changeAccount(m machine) {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SYSTEM\CurrentControlSet\Services\salt-minion`, registry.SET_VALUE)
	m.must(err)
	defer key.Close()
	m.must(key.SetStringValue("ObjectName", `.\pinch-nobody`)) // which the manager would refuse
	m.refuses(`cannot look up .\pinch-nobody`, m.build("pinch.exe"), "install")

	m.must(scm.Change(serviceName, scm.Settings{Account: new(`NT AUTHORITY\LocalService`), Password: new("")}))
	m.expect("is installed", m.build("pinch.exe"), "install") // on real Windows, the daemon starts only if it can enter its folders
	m.daemon(m.programs)
}

func uninstall(m machine) {
	m.expect("is removed", m.programs+`\pinch.exe`, "uninstall")
	testenv.Eventually(m, "the service is gone", func() bool { return m.command() == "" })
	if m.onPath() || exists(m.saltCall()) || exists(m.programs+`\pinch.exe`) || !exists(m.root+`\conf\minion`) {
		m.Error("the programs should be gone, also from PATH, and the config kept")
	}
}

func TestTakingOverFromThePythonMinionAndGivingBack(t *testing.T) {
	m := newMachine(t)
	conf, wrapper := filepath.Join(t.TempDir(), "my conf"), m.build("standin.exe")
	m.write(conf+`\minion`, masterless+"id: kept\nmaster: 127.0.0.1\n")
	m.must(scm.Create(serviceName, scm.Settings{
		Type: new(uint32(windows.SERVICE_WIN32_OWN_PROCESS)), StartType: new(uint32(windows.SERVICE_AUTO_START)),
		ErrorControl: new(uint32(windows.SERVICE_ERROR_NORMAL)), CommandLine: new(`"` + wrapper + `"`),
	}))
	key, _, err := registry.CreateKey(registry.LOCAL_MACHINE, `SYSTEM\CurrentControlSet\Services\salt-minion\Parameters`, registry.SET_VALUE)
	m.must(err)
	m.must(key.SetExpandStringValue("AppParameters", `-c "`+conf+`" -l quiet`))
	key.Close()
	m.must(service.Windows{}.Do(t.Context(), service.Start, serviceName))

	// With the daemon's lock taken, the config is good and yet the service cannot start.
	m.must(os.MkdirAll(m.root+`\var\run\salt\minion\pinch`, 0o755))
	lock, err := host.TryLock(m.root + `\var\run\salt\minion\pinch\daemon.lock`)
	m.must(err)
	out, err := m.try(m.build("pinch.exe"), "install", "--id", "other")
	if text, _ := os.ReadFile(conf + `\minion`); err == nil || !strings.Contains(out, "already running") || !strings.Contains(string(text), "id: kept") {
		t.Fatalf("got %v, %s and the config\n%s", err, out, text)
	}
	m.daemon(wrapper)

	m.must(service.Windows{}.Do(t.Context(), service.Stop, serviceName))
	m.must(scm.Change(serviceName, scm.Settings{StartType: new(uint32(windows.SERVICE_DISABLED))}))
	out, _ = m.try(m.build("pinch.exe"), "install")
	lock.Unlock()
	settings, _ := scm.QueryConfig(serviceName)
	if status, _ := scm.QueryStatus(serviceName); settings.StartType != windows.SERVICE_DISABLED || status.CurrentState != windows.SERVICE_STOPPED {
		t.Fatalf("a disabled service has start type %d and state %d after\n%s", settings.StartType, status.CurrentState, out)
	}

	for range 2 {
		m.expect("is installed", m.build("pinch.exe"), "install")
		m.daemon(`pinch.exe" service -c "` + conf + `"`)
	}
	m.expect("runs the Python minion again", m.build("pinch.exe"), "uninstall")
	m.daemon(wrapper)
}

func TestTheMSI(t *testing.T) {
	msi := os.Getenv("PINCH_TEST_MSI")
	if msi == "" {
		t.Skip("PINCH_TEST_MSI does not name an MSI from make dist")
	}
	m := newMachine(t)
	m.write(m.root+`\conf\minion.d\test.conf`, masterless)
	m.expect("", "msiexec", "/i", msi, "/qn", "MASTER=127.0.0.1", "MINION_ID=from-msi")
	m.daemon(m.programs)
	m.expect("from-msi", m.saltCall(), "config.get", "id")
	m.expect("", "msiexec", "/x", msi, "/qn")
	testenv.Eventually(t, "the service is gone", func() bool { return m.command() == "" })
	if exists(m.saltCall()) || exists(m.programs+`\setup\pinch.exe`) {
		t.Error("programs are left")
	}
}
