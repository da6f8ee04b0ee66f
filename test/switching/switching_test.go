//go:build unix

// Package switching_test runs the Python fallback and pinch check under a real master.
package switching_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
	"pinch/test/internal/tools"
)

func want(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("the output lacks %q:\n%s", text, output)
		}
	}
}

func TestUnderAMaster(t *testing.T) {
	site, _ := filepath.Abs("testdata/site")
	t.Setenv("PYTHONPATH", site)
	m := lab.StartMaster(t, "3008", lab.Config{"auto_accept": true})
	m.WritePillar(t, "top.sls", "base: {'*': [lamp]}")
	m.WritePillar(t, "lamp.sls", "colour: amber")
	m.WriteState(t, "lamp.txt", "40 W")
	m.WriteState(t, "relit.sls", "switch: test.succeed_with_changes\ndesk:\n  lamp.lit:\n    - watch: [switch]\n")
	m.WriteState(t, "_modules/whole.py", "import salt.utils.network\ndef check(): return salt.utils.network.is_ipv4('10.0.0.1')\n")
	for _, release := range []string{"3008", "3006"} {
		t.Run("fallback to "+release, func(t *testing.T) { testFallback(t, m, release) })
	}
	t.Run("no Salt", func(t *testing.T) { testWithoutSalt(t, m) })
	t.Run("check", func(t *testing.T) { testCheck(t, m) })
}

func testFallback(t *testing.T, m *lab.Master, release string) {
	p := m.NewPinch(t, "lamp"+release, lab.Config{
		"python_fallback": true, "python_interpreter": tools.Salt(t, release) + "/bin/python",
		"grains": value.DictOf("room", "hall"), "disable_modules": []string{"data", "random"},
	})
	p.Start()
	p.Call("saltutil.sync_modules")
	signIns := len(m.Events("salt/auth"))
	p.Expect(value.DictOf(
		"id", p.ID, "grain", "hall", "collected", "hall", "pillar", "amber", "compiled", "amber", "file", "40 W",
		"missing", false, "listed", []string{"lamp.txt"}, "published", value.NewDict(), "event", true,
	), "lamp.surroundings")
	m.WaitForEvent(t, "lamp/lit")
	want(t, value.String(p.Call("lamp.sign_in")), "Salt cannot connect to a master by itself")
	if now := len(m.Events("salt/auth")); now != signIns {
		t.Errorf("there were %d more sign-ins", now-signIns)
	}
	p.AwaitLog("Using the Python fallback")

	want(t, value.Repr(p.Call("state.apply", "relit", "test=True")), "'result': None, 'changes': {'relit': True}, 'comment': 'lit desk in base'")
	p.Expect(true, "whole.check")
	p.Expect("added", "test.lamp")
	p.Expect("native", "test.echo", "native")
	p.Expect("'data.items' is not available.", "data.items")
	if release == "3008" {
		p.Expect(false, "lamp.has", "random.hash") // Salt itself would want the file's name, mod_random
	}
}

// testWithoutSalt has an interpreter that notes each start, and that cannot see any installed package.
func testWithoutSalt(t *testing.T, m *lab.Master) {
	python := filepath.Join(lab.TempDir(t), "python")
	lab.WriteFile(t, python, "#!/bin/sh\ntouch $0.started\nexec python3 -S \"$@\"\n")
	if err := os.Chmod(python, 0o755); err != nil {
		t.Fatal(err)
	}
	m.WriteState(t, "probes.sls", "a: test.nop\nb:\n  test.nop:\n    - name: is {{ 'lamp.has' in salt }}\n    - watch: [a]\n")
	m.WriteState(t, "native.sls", "a: test.succeed_with_changes\nb:\n  event.wait:\n    - watch: [a]\n")
	off := m.NewPinch(t, "off", lab.Config{"python_interpreter": python})
	output, _ := off.Run("salt-call", "state.apply", "probes")
	want(t, output, "is False")
	on := m.NewPinch(t, "on", lab.Config{"python_interpreter": python, "python_fallback": true})
	output, _ = on.Run("salt-call", "state.apply", "native")
	want(t, output, "Succeeded: 2")
	if _, err := os.Stat(python + ".started"); err == nil {
		t.Error("Python was started with nothing to do")
	}
	output, _ = on.Run("salt-call", "lamp.has", "a")
	want(t, output, "'lamp.has' is not available. python_fallback is on, but does not work", "Salt is not installed for this interpreter")
}

func testCheck(t *testing.T, m *lab.Master) {
	m.WriteState(t, "top.sls", "base:\n  'rack:r1':\n    - match: grain\n    - site\n  '*': [broken]\n")
	m.WriteState(t, "_grains/rack.py", "def rack(): return {'rack': 'r1'}\n")
	m.WriteState(t, "_states/needy.py", "import nosuchpackage\n")
	m.WriteState(t, "broken.sls", "a: test.nop\n{{ salt['nxos.ping']() }}: test.nop\n")
	m.WriteState(t, "motd.txt", "{{ salt['napalm.alive']() }}")
	m.WriteState(t, "site.sls", `{% set verb = 'managed' %}
{{ pillar.colour }}:
  netntp.{{ verb }}: []
{{ opts.root_dir }}/motd:
  file.managed:
    - source: salt://motd.txt
    - template: jinja
`)
	p := m.NewPinch(t, "checked", lab.Config{"sudo_user": "nobody"})
	check := func(code int, args ...string) string {
		cmd := exec.Command(filepath.Join(tools.Pinch(t), "pinch"), append([]string{"check"}, args...)...)
		output, _ := cmd.CombinedOutput()
		if got := cmd.ProcessState.ExitCode(); got != code {
			t.Errorf("check %v ended with %d, want %d:\n%s", args, got, code, output)
		}
		return string(output)
	}
	want(t, check(1, "-c", p.Path("etc")),
		"setting sudo_user", "state netntp.managed\n      salt://site.sls:3\n", "function napalm.alive\n      salt://motd.txt:1\n",
		"function nxos.ping\n      salt://broken.sls:2\n", "file broken.sls: it does not render", "import salt.utils.network",
		"module _states/needy.py: it fails on this host: ModuleNotFoundError")
	_ = filepath.WalkDir(p.Root, func(path string, _ fs.DirEntry, err error) error {
		if name := filepath.Base(path); name == "motd" || name == "extmods" || name == "site.sls" {
			t.Errorf("the check left %s", path)
		}
		return err
	})

	states := filepath.Join(m.Root, "states")
	want(t, check(1, states), "state netntp.{{ verb }}: a template computes its name")
	want(t, check(0, states, "--fail-on=unsupported", "--out=json"), `"passed": true`)
	want(t, check(1, states, "--fail-on=unsupported", "-c", p.Path("etc")), "setting sudo_user")
	want(t, check(2, filepath.Join(states, "nosuch")), "no such file or directory")
	want(t, check(64, states, "--fail-on=all"), "'all' is not one of")
}
