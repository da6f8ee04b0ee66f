//go:build linux && hosts

package windows_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pinch/internal/value"
	"pinch/test/hosts/windows/internal/builds"
	"pinch/test/internal/lab"
)

const (
	minionID = "win1"
	// oldRoot is where Salt's installers used to put everything.
	oldRoot = `C:\salt`
	standIn = `C:\standin.exe`
)

// minion is the installed service, seen from its master.
type minion struct {
	*testing.T
	wine
	master *lab.Master
}

func underAMaster(t *testing.T, w wine) {
	master := lab.StartMaster(t, "3008", lab.Config{"zmq_filtering": true, "auto_accept": true})
	defer func() {
		if t.Failed() {
			t.Log(w.read(oldRoot+`\var\log\salt\minion`), w.read(oldRoot+`\var\log\salt\minion.stderr`))
		}
	}()
	// Each step builds on those before it.
	for _, step := range []struct {
		name string
		run  func(minion)
	}{
		{"takes over a config and key, and starts", install},
		{"answers jobs", answerJobs},
		{"a kill ends the tree", killTree},
		{"a timeout ends the tree", timeOut},
		{"a job outlives a restart", outliveRestart},
		{"rolls back though its job is killed", rollBackUnattended},
		{"rolls back and upgrades", upgrade},
		{"applies a state", applyState},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(minion{t, w, master}) }) {
			return
		}
	}
}

func (m minion) copyFile(from, to string) {
	m.Helper()
	content, err := os.ReadFile(from)
	if err != nil {
		m.Fatal(err)
	}
	lab.WriteFile(m, to, string(content))
}

func (m minion) serve(build, name string) {
	m.copyFile(m.build(build), filepath.Join(m.master.Root, "states", name))
}

func (m minion) publish(fun string, args ...any) string {
	return m.master.Publish(m, lab.Job{Target: minionID, Fun: fun, Args: args})
}

// returned waits for a job's return, which must show each text.
func (m minion) returned(jid string, want ...string) string {
	m.Helper()
	got := value.Repr(m.master.Return(m, jid, minionID).Get("return"))
	for _, text := range want {
		if !strings.Contains(got, text) {
			m.Errorf("want %s in %s", text, got)
		}
	}
	return got
}

func (m minion) starts() int { return len(m.master.Events("salt/minion/" + minionID + "/start")) }

func (m minion) awaitStart(after int) {
	lab.Eventually(m, "the start event", func() bool { return m.starts() > after })
}

// awaitWaiter returns the pid of the stand-in that waits at a file.
func (m minion) awaitWaiter(path string) string {
	lab.Eventually(m, "the command to start", func() bool { return m.read(path) != "" })
	return m.read(path)
}

func (m minion) awaitEnd(pid string) {
	lab.Eventually(m, "the command to end", func() bool { return m.run(m.T, standIn, "alive", pid) == "false" })
}

func install(m minion) {
	m.copyFile(m.build("standin.exe"), m.file(standIn))
	pki := m.file(oldRoot + `\conf\pki\minion`)
	lab.WriteFile(m, m.file(oldRoot+`\conf\minion`), fmt.Sprintf(
		"\ufeffmaster: 127.0.0.2\r\nmaster_port: %d\r\nzmq_filtering: True\r\nenable_fqdns_grains: False\r\nlog_level: info\r\n", m.master.Port))
	lab.WriteFile(m, m.file(oldRoot+`\conf\minion_id`), minionID)
	m.master.Run(m, "salt-key", "--gen-keys=minion", "--gen-keys-dir="+pki)
	key := m.read(oldRoot + `\conf\pki\minion\minion.pub`)

	began := time.Now()
	m.run(m.T, m.build("pinch.exe"), "install", "--master", "127.0.0.1")
	m.awaitStart(0)
	m.Logf("from the start of pinch install to the start event: %s", time.Since(began))
	accepted, _ := filepath.Glob(filepath.Join(m.master.Root, "pki", "minions", minionID))
	if len(accepted) != 1 || key == "" {
		m.Fatalf("the master has the keys %v, and Salt made %q", accepted, key)
	}
	if known, _ := os.ReadFile(accepted[0]); strings.TrimSpace(string(known)) != strings.TrimSpace(key) {
		m.Error("the minion signed in with another key than Salt's")
	}
}

func answerJobs(m minion) {
	m.returned(m.publish("test.ping"), "True")
	m.returned(m.publish("grains.get", "os_family"), "Windows")
	m.returned(m.publish("cmd.run", "echo one two"), "'one two'")
	m.master.WritePillar(m, "top.sls", "base: {'*': [common]}")
	m.master.WritePillar(m, "common.sls", "greeting: hello")
	m.returned(m.publish("saltutil.refresh_pillar", "wait=True"), "True")
	m.returned(m.publish("pillar.get", "greeting"), "hello")
	if out := m.run(m.T, "cmd", "/c", `C:\Program Files\Pinch\salt-call.exe`, "pillar.get", "greeting"); !strings.Contains(out, "hello") {
		m.Errorf("salt-call printed %s", out)
	}
}

func killTree(m minion) {
	for _, fun := range []string{"kill_job", "term_job"} {
		jid := m.publish("cmd.run", standIn+` orphan C:\`+fun)
		pid := m.awaitWaiter(`C:\` + fun)
		m.returned(m.publish("saltutil."+fun, jid), "sent to job "+jid)
		m.awaitEnd(pid)
		m.returned(jid, "its process ended")
	}
}

func timeOut(m minion) {
	// A slow machine may need longer to get as far as the orphan.
	for seconds := 1; m.read(`C:\timeout`) == "" && !m.Failed(); seconds *= 2 {
		m.returned(m.publish("cmd.run", standIn+` orphan C:\timeout`, fmt.Sprint("timeout=", seconds)), "Timed out")
	}
	m.awaitEnd(m.read(`C:\timeout`))
}

func outliveRestart(m minion) {
	jid, starts := m.publish("cmd.run", standIn+` wait C:\restart`), m.starts()
	m.awaitWaiter(`C:\restart`)
	m.returned(m.publish("service.restart", "salt-minion"), "True")
	m.awaitStart(starts)
	m.returned(m.publish("saltutil.find_job", jid), "cmd.run")
	if err := os.Remove(m.file(`C:\restart`)); err != nil {
		m.Fatal(err)
	}
	m.returned(jid, "released")
}

const packageDefinition = `
standin:
  '1.0':
    full_name: Stand-in
    installer: salt://standin.exe
    install_flags: /S
`

const siteState = `
package:
  pkg.installed:
    - name: standin
    - refresh: True
settings:
  file.managed:
    - name: C:\site\settings.ini
    - makedirs: True
    - contents: greeting={{ pillar.greeting }}
value:
  reg.present:
    - name: HKLM\SOFTWARE\Site
    - vname: greeting
    - vdata: {{ pillar.greeting }}
service:
  service.running:
    - name: standin
    - watch:
      - file: settings
`

func applyState(m minion) {
	m.serve("standin.exe", "standin.exe")
	m.master.WriteState(m, "win/repo-ng/standin.sls", packageDefinition)
	m.master.WriteState(m, "site.sls", siteState)
	m.run(m.T, "sc", "create", "standin", "binpath=", standIn)
	apply := func(greeting string, changed ...string) {
		m.Helper()
		jid := m.publish("state.apply", "site", `pillar={"greeting": "`+greeting+`"}`)
		results, _ := m.master.Return(m, jid, minionID).Get("return").(*value.Dict)
		var got []string
		for _, result := range results.Fields() {
			state := result.(*value.Dict)
			if !state.GetBool("result") {
				m.Errorf("failed: %s", value.Repr(state))
			} else if state.GetBool("changes") {
				got = append(got, state.GetStr("__id__"))
			}
		}
		if results.Len() != 4 || !slices.Equal(got, changed) {
			m.Errorf("want changes in %s, got %s", changed, m.returned(jid))
		}
	}
	apply("hello", "package", "settings", "value", "service")
	apply("hello")
	apply("goodbye", "settings", "value", "service")

	if text := m.read(`C:\site\settings.ini`); text != "greeting=goodbye\r\n" {
		m.Errorf("the file has %q", text)
	}
	if out := m.run(m.T, "reg", "query", `HKLM\SOFTWARE\Site`, "/v", "greeting"); !strings.Contains(out, "goodbye") {
		m.Errorf("the registry has %s", out)
	}
	m.returned(m.publish("pkg.version", "standin"), "1.0")
	m.returned(m.publish("service.status", "standin"), "True")
}

func rollBackUnattended(m minion) {
	m.serve("standin.exe", "broken.exe")
	starts := m.starts()
	jid := m.publish("pinch.upgrade", builds.BrokenVersion, "source=salt://broken.exe", "timeout=8")
	lab.Eventually(m, "the broken version to be in place", func() bool {
		installed, _ := os.Stat(m.file(`C:\Program Files\Pinch\pinch.exe`))
		broken, _ := os.Stat(m.file(standIn))
		return installed != nil && installed.Size() == broken.Size()
	})
	m.run(m.T, m.build("pinch.exe"), "call", "--local", "--skip-grains", "saltutil.kill_job", jid)
	m.awaitStart(starts)
	m.returned(m.publish("pinch.version"), builds.Version)
	lab.Eventually(m, "the rollback to end", func() bool {
		return strings.Contains(m.returned(m.publish("pinch.upgrade", builds.Version)), "already installed")
	})
}

func upgrade(m minion) {
	m.returned(m.publish("pinch.upgrade", builds.BrokenVersion, "source=salt://broken.exe", "timeout=1"),
		"'result': False", builds.Version+" was put back: the daemon did not sign in")
	m.serve("next.zip", "pinch/pinch-"+builds.NextVersion+"-windows-amd64.zip")
	m.returned(m.publish("state.single", "pinch.upgraded", "name="+builds.NextVersion),
		"'result': True", "'old': '"+builds.Version+"'", "'new': '"+builds.NextVersion+"'")
	m.returned(m.publish("grains.get", "pinch_version"), builds.NextVersion)
}
