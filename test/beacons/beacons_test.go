//go:build linux

// Package beacons_test runs beacons and returners under a real master.
package beacons_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/internal/yaml"
	"pinch/test/internal/lab"
)

func TestUnderMaster(t *testing.T) {
	reactor := filepath.Join(lab.TempDir(t), "restore.sls")
	lab.WriteFile(t, reactor, `
{% if data.path.endswith("/motd") %}
restore:
  local.state.single:
    - tgt: {{ data.id }}
    - args: {fun: file.managed, name: "{{ data.path }}", contents: guarded}
{% endif %}
`)
	master := lab.StartMaster(t, "3008", lab.Config{
		"auto_accept": true,
		"reactor":     value.ListOf(value.DictOf("salt/beacon/*/guard/*", []string{reactor})),
	})
	master.WriteState(t, "_beacons/counter.py", counterBeacon)
	master.WriteState(t, "_returners/gate.py", gateReturner)
	master.WritePillar(t, "top.sls", "base: {'*': [common]}")
	master.WritePillar(t, "common.sls", "{}")

	t.Run("reactor", func(t *testing.T) { testReactor(t, master) })
	t.Run("sources", func(t *testing.T) { testSources(t, master) })
	t.Run("custom", func(t *testing.T) { testCustom(t, master) })
	t.Run("slow returner", func(t *testing.T) { testSlowReturner(t, master) })
	t.Run("beside Python", func(t *testing.T) { testBesidePython(t, master) })
}

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	parsed, err := yaml.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func succeeds(t *testing.T, p *lab.Pinch, fun string, args ...any) {
	t.Helper()
	if got, _ := p.Call(fun, args...).(*value.Dict); !got.GetBool("result") {
		t.Fatalf("%s: %s", fun, value.Repr(got))
	}
}

func testReactor(t *testing.T, master *lab.Master) {
	dir := lab.TempDir(t)
	file := filepath.Join(dir, "motd")
	p := master.StartPinch(t, "reactor", lab.Config{"loop_interval": 0.1, "beacons": parse(t, fmt.Sprintf(`
guard:
  - beacon_module: inotify
  - disable_during_state_run: true
  - files: {%[1]s: {mask: [close_write, moved_to]}}
`, dir))})
	p.AwaitLog("A beacon has started")

	lab.WriteFile(t, file, "tampered")
	lab.Eventually(t, "the reactor to restore the file", func() bool {
		content, _ := os.ReadFile(file)
		return string(content) == "guarded\n"
	})
	// The state's own write is no event. Events come in order, so it would be here before that of a later write.
	marker := filepath.Join(dir, "later")
	var paths []string
	lab.Eventually(t, "the event of a later write", func() bool {
		paths = nil
		for _, event := range master.Events("salt/beacon/reactor/guard/*") {
			paths = append(paths, event.Data.GetStr("path"))
		}
		lab.WriteFile(t, marker, "")
		return slices.Contains(paths, marker)
	})
	if paths[0] != file || paths[1] != marker {
		t.Errorf("events for %v, want one for %s and then %s", paths, file, marker)
	}
}

func testSources(t *testing.T, master *lab.Master) {
	p := master.NewPinch(t, "sources", lab.Config{"loop_interval": 0.1, "beacons_before_connect": true})
	const once = ": [{beacon_module: memusage}, {percent: 0}, {run_once: true}]}"
	lab.WriteFile(t, p.Path("etc/minion.d/own.conf"), "beacons: {early"+once)
	p.Start()
	master.WaitForEvent(t, "salt/beacon/sources/early/")

	master.WritePillar(t, "common.sls", "beacons: {from_pillar"+once)
	defer master.WritePillar(t, "common.sls", "{}")
	p.Call("saltutil.refresh_pillar")
	master.WaitForEvent(t, "salt/beacon/sources/from_pillar/")
	p.Expect(value.DictOf("comment", "Cannot delete beacon item from_pillar, it is configured in pillar.", "result", false), "beacons.delete", "from_pillar")

	lab.WriteFile(t, p.Path("etc/minion.d/own.conf"), "beacons: {edited"+once)
	p.Call("saltutil.refresh_beacons")
	master.WaitForEvent(t, "salt/beacon/sources/edited/")
	if events := master.Events("salt/beacon/sources/*"); len(events) != 3 {
		t.Errorf("run_once gave %v", events)
	}

	if err := os.Remove(p.Path("etc/minion.d/own.conf")); err != nil {
		t.Fatal(err)
	}
	succeeds(t, p, "beacons.add", "saved", parse(t, "[{beacon_module: memusage}, {percent: 0}, {interval: 3600}]"))
	succeeds(t, p, "beacons.save")
	p.Kill()
	p.Start()
	if listed := p.Call("beacons.list", false).(*value.Dict); listed.Len() != 2 || !listed.Has("saved") {
		t.Errorf("after a restart: %s", value.Repr(listed))
	}
}

const counterBeacon = `
import os
import salt.utils.beacons

def validate(config):
    return "closed" in salt.utils.beacons.list_to_dict(config), "It needs closed."

def beacon(config):
    __context__["runs"] = __context__.get("runs", 0) + 1
    if __context__["runs"] == 3:
        return [{"tag": "first", "pid": os.getpid(), "echo": __salt__["test.echo"](__grains__["id"]), "config": config}]
    return []

def close(config):
    with open(salt.utils.beacons.list_to_dict(config)["closed"], "a") as out:
        out.write("closed\n")
`

func testCustom(t *testing.T, master *lab.Master) {
	p := master.StartPinch(t, "custom", lab.Config{"loop_interval": 0.1})
	p.Call("saltutil.sync_beacons")
	p.Expect(value.DictOf("comment", "Beacon counter configuration invalid, not adding.\nIt needs closed.", "result", false),
		"beacons.add", "counter", value.ListOf(value.DictOf("a", 1)))
	closed := value.DictOf("closed", p.Path("closed"))
	succeeds(t, p, "beacons.add", "counter", value.ListOf(closed, value.DictOf("interval", 0.1)))
	first := master.WaitForEvent(t, "salt/beacon/custom/counter/first").Data
	if first.GetStr("echo") != "custom" || !value.Equal(first.Get("config"), value.ListOf(closed, value.DictOf("_beacon_name", "counter"))) {
		t.Errorf("got %s", value.Repr(first))
	}

	master.WriteState(t, "_beacons/counter.py", strings.Replace(counterBeacon, `"first"`, `"second"`, 1))
	p.Call("saltutil.sync_beacons")
	second := master.WaitForEvent(t, "salt/beacon/custom/counter/second").Data

	succeeds(t, p, "beacons.delete", "counter")
	for _, event := range []*value.Dict{first, second} {
		lab.Eventually(t, "Python to end", func() bool {
			_, err := os.Stat("/proc/" + event.GetStr("pid"))
			return err != nil
		})
	}
	if got := p.Read("closed"); got != "closed\nclosed\n" {
		t.Errorf("close wrote %q, want a line for the sync and one for the delete", got)
	}
}
