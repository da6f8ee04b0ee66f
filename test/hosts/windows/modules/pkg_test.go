//go:build windows && hosts

package modules_test

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/windows/registry"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

//go:embed testdata/sample.msi
var sampleMSI string

// defineTool serves definitions of the package "tool", whose installer is this program and exits with code.
func (m *testMinion) defineTool(code int, versions ...string) {
	m.serve("win/repo-ng/tool.sls", fmt.Sprintf(`tool:
{%%- for version in %s %%}
  '{{ version }}':
    full_name: PinchTool
    installer: '%s'
    install_flags: setup PinchTool {{ '9.9' if version == 'latest' else version }} %d
    uninstall_flags: unsetup PinchTool
{%%- endfor %%}
`, value.Repr(value.Of(versions)), self(m.t), code))
	m.call("pkg.refresh_db")
	m.t.Cleanup(func() { _ = registry.DeleteKey(registry.LOCAL_MACHINE, uninstallKey+"PinchTool") })
}

func TestPackageDefinitions(t *testing.T) {
	m := newMinion(t)
	m.serve("win/repo-ng/.git/hidden.sls", "[")
	m.serve("win/repo-ng/versions.jinja", "{% set all = ['1.10', '1.9', '1.2'] %}")
	m.serve("win/repo-ng/sub/a.sls", `{% from 'win/repo-ng/versions.jinja' import all %}
a:
{% for version in all %}
  '{{ version }}': {full_name: A, was: '{{ salt['pkg.version']('a') }}'}
{% endfor %}`)
	m.serve("win/repo-ng/empty.sls", "")
	m.returns("['1.2', '1.9', '1.10']", "pkg.list_available", "a")
	m.returns(`{total: 2, success: 2, failed: 0, failed_list: {}, success_list: {empty.sls: [], 'sub\a.sls': [a]}}`, "pkg.refresh_db", module.Kw("verbose", true))
	m.returns("{a: '1.10', b: ''}", "pkg.latest_version", "a", "b")
	m.returns("{a: ['1.10', '1.9', '1.2']}", "pkg.list_repo_pkgs", "A*")
	m.has(m.call("pkg.get_repo_data"), "{name_map: {A: a}, errors: {}}")
	m.returns("{a: {no installer: '1.10'}}", "pkg.install", "a", module.Kw("version", 1.1))
	m.returns("{a: {not found: '1.1'}, b: Unable to locate package b}", "pkg.install", module.Kw("pkgs", m.parse("[a: '1.1', b]")))
	m.returns("true", "pkg.compare_versions", "latest", ">", "2024.1")
	m.returns("false", "pkg.compare_versions", "1.10", "<=", "1.9")

	m.serve("win/repo-ng/sub/twice.sls", "a: {'1': {full_name: A}}")
	m.serve("win/repo-ng/number.sls", "b: {1.0: {full_name: B}}")
	m.serve("win/repo-ng/list.sls", "[c]")
	m.fails("Error occurred while generating repo db", "pkg.refresh_db")
	m.returns(`{total: 5, success: 2, failed: 3, failed_list: {'sub\twice.sls': ["package 'a' already defined"],
  number.sls: ["package 'b', version number 1.0 is not a string"], list.sls: ['Compiled contents, not a dictionary/hash ']}}`,
		"pkg.refresh_db", module.Kw("failhard", false))

	if err := os.RemoveAll(filepath.Join(m.tree, "win")); err != nil {
		t.Fatal(err)
	}
	m.returns("'1.10'", "pkg.latest_version", "a") // too soon for a refresh
	m.returns("{total: 0, success: 0, failed: 0}", "pkg.refresh_db")
	m.returns("''", "pkg.list_available", "a")
}

func TestFlagsOfABatchInstallerAreExpanded(t *testing.T) {
	m := newMinion(t)
	m.serve("setup.cmd", "@echo %1>"+m.path("flags")+"\r\n")
	m.serve("win/repo-ng/a.sls", "a: {'1': {full_name: A, installer: 'salt://setup.cmd', install_flags: '%OS%'}}")
	m.returns("{a: {install status: success}}", "pkg.install", "a")
	m.holds("flags", "Windows_NT\r\n")
}

func TestPackageList(t *testing.T) {
	m := newMinion(t)
	add := func(name string, view32 bool, fields string) {
		t.Cleanup(func() { m.call("reg.delete_key_recursive", "HKLM", uninstallKey+name, view32) })
		for field, data := range m.parse(fields).(*value.Dict).Fields() {
			kind := "REG_SZ"
			if _, isNumber := data.(value.Int); isNumber {
				kind = "REG_DWORD"
			}
			m.call("reg.set_value", "HKLM", uninstallKey+name, field, data, kind, view32)
		}
	}
	add("Pinch1", false, "{DisplayName: Pinch both, DisplayVersion: '2.0', UninstallString: x}")
	add("Pinch1", true, "{DisplayName: Pinch both, DisplayVersion: 1, NoRemove: 1}")
	add("Pinch2", false, "{DisplayName: Pinch bare 3, UninstallString: x}")
	add("Pinch3", false, "{DisplayName: Pinch part, UninstallString: x, SystemComponent: 1}")
	add("Pinch4", false, "{DisplayName: Pinch fix, UninstallString: x, ReleaseType: Hotfix}")
	add("Pinch5", false, "{DisplayName: Pinch patch, UninstallString: x, ParentKeyName: Pinch1}")
	add("Pinch6", false, "{DisplayName: Pinch fixed}")
	add("{00000000-1111-2222-3333-444444444444}", false, "{DisplayName: Pinch leftover, UninstallString: x, WindowsInstaller: 1}")
	m.serve("win/repo-ng/bare.sls", "Pinch bare: {'3': {full_name: Pinch bare 3}, '4': {full_name: Pinch bare 4}}")

	check := func(want string, args ...any) {
		t.Helper()
		ours := value.NewDict()
		for name, version := range m.call("pkg.list_pkgs", args...).(*value.Dict).Fields() {
			if strings.HasPrefix(name, "Pinch ") {
				ours.Set(name, version)
			}
		}
		if !value.Equal(ours, m.parse(want)) {
			t.Errorf("got %s, want %s", value.Repr(ours), want)
		}
	}
	check("{Pinch both: '1,2.0', Pinch bare: '3', Pinch part: Not Found, Pinch fix: Not Found}")
	check("{Pinch both: ['1', '2.0'], Pinch bare: ['3']}", true, false, false)
	m.returns("{Pinch bare: '4'}", "pkg.list_upgrades")
}

func TestPackageStates(t *testing.T) {
	m := newMinion(t)
	m.defineTool(0, "1.9", "1.10")
	m.has(m.state("pkg.installed", "{name: tool, test: true}"), "{result: null, changes: {tool: {old: '', new: '1.10'}}}")
	m.has(m.state("pkg.installed", `{name: tool, version: '1.9', extra_install_flags: '/D="C:\a b" & x'}`),
		"{result: true, changes: {tool: {old: '', new: '1.9'}}, comment: 'The following packages were installed/updated: tool=1.9'}")
	m.has(m.call("reg.read_value", "HKLM", uninstallKey+"PinchTool", "Comments"), `{vdata: '"`+self(t)+`" setup PinchTool 1.9 0 /D="C:\a b" & x'}`)
	m.has(m.state("pkg.installed", "{name: tool}"), "{result: true, changes: {}}")
	m.has(m.state("pkg.latest", "{name: tool}"), "{result: true, changes: {tool: {old: '1.9', new: '1.10'}}}")
	m.has(m.state("pkg.latest", "{name: tool}"), "{result: true, changes: {}, comment: Package tool is already up-to-date}")
	m.has(m.state("pkg.installed", "{name: tool, version: '>=1.9'}"), "{result: true, changes: {}}")
	m.has(m.state("pkg.installed", "{name: other}"), "{result: false, changes: {other: Unable to locate package other}}")
	m.returns("{tool: {current: 1.9 not installed}}", "pkg.remove", "tool", module.Kw("version", "1.9"))
	m.returns("{tool: {current: '2.5 no definition, cannot removed'}}", "pkg.remove", "tool", module.Kw("version", "2.5"))

	m.defineTool(0, "latest")
	m.has(m.state("pkg.installed", "{name: tool, version: latest}"), "{result: true, changes: {tool: {old: '1.10', new: '9.9'}}}")
	m.has(m.state("pkg.latest", "{name: tool}"), "{result: true, changes: {tool: {install status: success}}}")
	m.defineTool(1603, "latest")
	m.has(m.state("pkg.latest", "{name: tool}"), "{result: false, changes: {tool: {install status: failed}}}")
	m.has(m.state("pkg.removed", "{name: tool}"), "{result: true, changes: {tool: {old: '9.9', new: ''}}, comment: All targeted packages were removed.}")
	m.returns("{tool: {current: not installed}}", "pkg.remove", "tool")
}

func TestPackageReboots(t *testing.T) {
	m := newMinion(t)
	forgetWitnessedReboot(t)
	m.defineTool(1641, "1")
	m.returns("{tool: {old: '', new: '1'}}", "pkg.install", "tool")
	m.returns("{}", "pkg.install", "tool")
	m.returns("{tool: {install status: 'success, reboot initiated'}}", "pkg.install", "tool", module.Kw("force", true))
	m.returns("false", "system.get_reboot_required_witnessed")
	m.defineTool(3010, "1")
	m.returns("{tool: {install status: 'success, reboot required'}}", "pkg.install", "tool", module.Kw("force", true))
	m.returns("true", "system.get_reboot_required_witnessed")
}

func forgetWitnessedReboot(t *testing.T) {
	const service = `SYSTEM\CurrentControlSet\Services\salt-minion`
	forget := func() {
		_ = registry.DeleteKey(registry.LOCAL_MACHINE, service+`\Volatile-Data`)
		if wininfo.Text(service, "ImagePath") == "" { // it was made only to hold the other
			_ = registry.DeleteKey(registry.LOCAL_MACHINE, service)
		}
	}
	forget()
	t.Cleanup(forget)
}

func TestPackageMSI(t *testing.T) {
	m := newMinion(t)
	var downloads atomic.Int32
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		fmt.Fprint(w, sampleMSI)
	}))
	defer web.Close()
	define := func(installer, more string) {
		m.serve("win/repo-ng/sample.sls", fmt.Sprintf(`sample: {1.2.3: {full_name: Pinch Sample MSI, msiexec: true, installer: '%s',
  install_flags: /qn COLOUR="dark red", uninstall_flags: /qn, %s}}`, installer, more))
		m.call("pkg.refresh_db")
	}
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(sampleMSI)))
	const installed, removed = "{sample: {old: '', new: 1.2.3}}", "{sample: {old: 1.2.3, new: ''}}"

	define("salt://my files/sample.msi", "cache_dir: true")
	m.returns("{sample: {unable to cache: 'salt://my files/sample.msi'}}", "pkg.install", "sample")
	m.serve("my files/sample.msi", sampleMSI)
	m.serve("my files/companion.txt", "x")
	m.serve("SHA256SUMS", sum+"  sample.msi\n")
	define("salt://my files/sample.msi", "cache_dir: true, source_hash: 'salt://SHA256SUMS', uninstaller: '{5B1E2C3A-7D41-4F6B-9A10-0C2D3E4F5A6B}'")
	m.returns(installed, "pkg.install", "sample")
	m.has(m.call("reg.read_value", "HKLM", `Software\PinchSample`, "Colour"), "{vdata: dark red}")
	if m.call("cp.is_cached", "salt://my files/companion.txt") == value.Str("") {
		t.Error("cache_dir has not fetched the installer's folder")
	}
	m.returns(removed, "pkg.remove", "sample")

	define(web.URL+"/sample.msi", "source_hash: sha256="+strings.Repeat("0", 64))
	m.fails("does not match package hash '"+sum+"'", "pkg.install", "sample")
	define(web.URL+"/sample.msi", "source_hash: SHA256="+strings.ToUpper(sum))
	m.returns(installed, "pkg.install", "sample")
	m.returns(removed, "pkg.remove", "sample")
	if n := downloads.Load(); n != 1 {
		t.Errorf("the installer was downloaded %d times", n)
	}
}
