//go:build windows && hosts

package modules_test

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/testenv"
	"pinch/internal/value"
)

func TestCmdExe(t *testing.T) {
	m := newMinion(t)
	m.returns(`"\"a b\" c\r\nd"`, "cmd.run", `echo "a b" c&& echo d`)
	m.returns("a b", "cmd.run", "echo a\nb")
	m.has(m.call("cmd.run_all", "echo out& echo err>&2& exit 3010"), "{retcode: 3010, stdout: out, stderr: err}")
	m.has(m.call("cmd.run_all", "exit 3010", module.Kw("success_retcodes", 3010)), "{retcode: 0}")
	m.returns(`'$ROOT'`, "cmd.run", "cd", module.Kw("cwd", m.root))
	m.returns(`'C:\first;C:\given'`, "cmd.run", "echo %PATH%", module.Kw("env", value.DictOf("path", `C:\given`), "prepend_path", `C:\first`))
	m.returns("plain", "cmd.run", `cmd /c echo plain`, module.Kw("python_shell", false))
	m.returns("in", "cmd.run", `find "in"`, module.Kw("stdin", `in\nout\n`))
	m.fails("[WinError 2]", "cmd.run", "no-such-program x", module.Kw("python_shell", false))
	m.fails("shell binary not found: fish", "cmd.run", "x", module.Kw("shell", "fish"))
	m.fails("group is not currently available on Windows", "cmd.run", "x", module.Kw("group", "Users"))

	batch := m.write(m.path(`with space\show.bat`), "@echo [%1] [%2]\r\n")
	m.returns(`'["a b"] [c]'`, "cmd.run", `"`+batch+`" "a b" c`)
	m.returns(`'["a&b"] [c]'`, "cmd.run", []string{batch, "a&b", "c"}, module.Kw("python_shell", false))
	checkBatchArguments(m, filepath.Dir(batch))

	m.write(m.path("oem.txt"), "caf\x82")
	m.write(m.path("utf8.txt"), "café")
	m.returns("café", "cmd.run", "type oem.txt", module.Kw("cwd", m.root))
	m.returns("café", "cmd.run", "type utf8.txt", module.Kw("cwd", m.root))
}

// checkBatchArguments reaches show.bat in each way that finds it without its extension or its folder.
func checkBatchArguments(m *testMinion, dir string) {
	plain := module.Kw("python_shell", false, "cwd", m.root, "prepend_path", dir)
	for _, name := range []string{"show", `with space\show`, dir + `\show.bat.`} {
		m.fails("more than one %", "cmd.run", []string{name, "%OS", "%"}, plain)
	}
	m.returns(`'["a&b"] [c]'`, "cmd.run", []string{"show", "a&b", "c"}, plain)
	m.returns(`'["C:\a b\\"] []'`, "cmd.run", []string{`with space\show`, `C:\a b\`}, plain)
	m.returns(`'["a&b"] [c]'`, "cmd.run", `show "a&b" c`, plain)
	m.fails("more than one %", "cmd.run", "show %OS%", plain)
	m.fails("outside quotes", "cmd.run", `show "a" & echo b`, plain)
	m.fails("line break", "cmd.run", []string{"show", "a\nb"}, plain)
	m.returns("'[Windows_NT] []'", "cmd.run", "show %OS%", module.Kw("cwd", dir))
}

// TestCodePage runs itself again with a hidden console, as a job has. Wine gives a Unix shell's child none.
func TestCodePage(t *testing.T) {
	if page, _ := windows.GetConsoleCP(); windows.SetConsoleCP(page) != nil {
		if os.Getenv("PINCH_TEST_AGAIN") != "" {
			t.Fatal("there is still no console")
		}
		self, _ := os.Executable()
		out, err := host.Run(t.Context(), host.Command{Argv: []string{self, "-test.run=^TestCodePage$"}, Env: []string{"PINCH_TEST_AGAIN=1"}})
		if err != nil || out.Code != 0 {
			t.Fatal(err, out.Stdout, out.Stderr)
		}
		return
	}
	m := newMinion(t)
	m.write(m.path("cyrillic.txt"), "\xa4\xa0")
	m.returns("да", "cmd.run", "type cyrillic.txt", module.Kw("cwd", m.root, "windows_codepage", 866))
	if got := value.String(m.call("cmd.run", "chcp", module.Kw("windows_codepage", 866))); !strings.HasSuffix(got, "866") {
		t.Errorf("chcp says %q", got)
	}
}

func TestBatchScriptsAndConditions(t *testing.T) {
	m := newMinion(t)
	m.serve("a.bat", "@echo {{ grains.os }} %1 %2\r\n@exit /b 4\r\n")
	m.has(m.call("cmd.script", "salt://a.bat", `C:\x "y z"`, module.Kw("template", "jinja", "cwd", m.root)), `{retcode: 4, stdout: 'Windows C:\x "y z"'}`)
	m.fails("more than one %", "cmd.script", "salt://a.bat", "%OS%", module.Kw("cwd", m.root))
	if left, _ := os.ReadDir(m.root); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
	const once = `{name: 'echo x> made', cwd: '$ROOT', onlyif: exit 0, unless: 'if not exist made exit 1'}`
	m.has(m.state("cmd.run", once), `{result: true, comment: 'Command "echo x> made" run'}`)
	m.has(m.state("cmd.run", once), "{result: true, changes: {}}")
	m.has(m.state("cmd.script", "{name: 'salt://a.bat'}"), "{result: false}")
}

func TestRunas(t *testing.T) {
	m := newMinion(t)
	self, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	m.fails("User 'no-such-user' is not available", "cmd.run", "echo x", module.Kw("runas", "no-such-user"))
	m.returns("x", "cmd.run", "echo x", module.Kw("runas", self.Username))
	m.serve("where.bat", "@echo %~dp0\r\n")
	folder := m.call("cmd.script", "salt://where.bat", module.Kw("runas", self.Username)).(*value.Dict).GetStr("stdout")
	if _, err := os.Stat(folder); !strings.Contains(folder, "__salt.tmp.") || !os.IsNotExist(err) {
		t.Errorf("the script ran in %q, which is not a folder of its own that is now gone: %v", folder, err)
	}
	if self.Uid != "S-1-5-18" {
		m.fails("Only SYSTEM can", "cmd.run", "echo x", module.Kw("runas", "SYSTEM"))
		return
	}

	const name, password = "pinchrunas", "Aa1!-runas-9z"
	m.has(m.call("cmd.run_all", "net user "+name+" "+password+" /add"), "{retcode: 0}")
	defer m.call("cmd.run", "net user "+name+" /delete")
	m.serve("who.bat", "@echo %USERNAME%\r\n")
	m.returns(name, "cmd.run", "echo %USERNAME%", module.Kw("runas", name))
	m.has(m.call("cmd.script", "salt://who.bat", module.Kw("runas", name, "password", password)), "{stdout: "+name+"}")
	m.fails("Unable to log on", "cmd.run", "echo x", module.Kw("runas", name, "password", "wrong"))
}

// powerShells returns the shells to test. Wine's powershell.exe runs nothing.
func powerShells(t *testing.T) []string {
	if cached, _ := filepath.Glob("../../../../.cache/powershell-*/powershell"); cached != nil {
		dir, _ := filepath.Abs(cached[len(cached)-1])
		t.Setenv("PATH", dir+";"+os.Getenv("PATH"))
	}
	var shells []string
	if !underWine() {
		shells = append(shells, "powershell")
	}
	if host.Which("pwsh") != "" {
		shells = append(shells, "pwsh")
	}
	if shells == nil {
		testenv.Missing(t, "PowerShell 7 is not installed: run scripts/powershell")
	}
	return shells
}

func TestPowerShell(t *testing.T) {
	for _, shell := range powerShells(t) {
		m, with := newMinion(t), module.Kw("shell", shell, "timeout", 120)
		// This has Wine start its desktop now. Started by PowerShell, it would hold that one's output open.
		m.call("reg.broadcast_change")
		m.has(m.call("cmd.run_all", "$a = 'x \"y\" & %OS%'\nWrite-Output \"$a\\\"; exit 7", with), `{retcode: 7, stdout: 'x "y" & %OS%\'}`)
		m.returns("{list: [1, é]}", "cmd.powershell", "@{list = 1, 'é'}", with)

		all := m.call("cmd.powershell_all", "[Console]::Error.WriteLine('oops'); 'one'", with, module.Kw("encode_cmd", true, "force_list", true))
		m.has(all, "{retcode: 0, result: [one], stderr: oops}")

		m.serve("a.ps1", "param($Name)\r\nWrite-Output \"hello $Name\"\r\nexit 5\r\n")
		m.has(m.call("cmd.script", "salt://a.ps1", `-Name "a b"`, with), "{retcode: 5, stdout: hello a b}")
	}
}
