//go:build linux

package beacons_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pinch/internal/json"
	"pinch/internal/value"
	"pinch/test/internal/lab"
)

// pair is a Python minion and a Pinch with the same config.
type pair struct {
	*testing.T
	master *lab.Master
	roots  map[string]string // by id
}

func testBesidePython(t *testing.T, master *lab.Master) {
	pinch := master.NewPinch(t, "twin-go", nil)
	p := pair{t, master, map[string]string{"twin-py": master.MinionDir(t, "twin-py", nil), pinch.ID: pinch.Root}}
	for _, root := range p.roots {
		lab.WriteFile(t, filepath.Join(root, "etc/minion.d/file.conf"), "audit.rawfile_json.filename: "+filepath.Join(root, "events"))
	}
	master.StartPythonMinion(t, p.roots["twin-py"])
	pinch.Start()
	master.WaitForEvent(t, "salt/minion/twin-py/start")

	p.compareModule()
	p.compareStates()
	p.compareEvents()
	p.compareReturner()
}

// same compares what each minion gives, but for its id and folder.
func (p pair) same(what string, of func(id string) string) {
	p.Helper()
	texts := map[string]string{}
	for id, root := range p.roots {
		texts[id] = strings.NewReplacer(root, "$ROOT", id, "$ID").Replace(of(id))
	}
	if texts["twin-py"] != texts["twin-go"] {
		p.Errorf("%s:\nSalt:  %s\nPinch: %s", what, texts["twin-py"], texts["twin-go"])
	}
}

func (p pair) text(v value.Value) string {
	text, err := json.Dump(v, json.Options{SortKeys: true})
	if err != nil {
		p.Fatal(err)
	}
	return text
}

// calls renders a template and compares it by line. That is one job, and each job costs the Python minion much.
func (p pair) calls(lines string) {
	p.Helper()
	p.master.WriteState(p, "calls.jinja", lines)
	jid := p.master.Publish(p, lab.Job{Target: "twin-*", Fun: "slsutil.renderer", Args: []any{"salt://calls.jinja"}, Kwargs: lab.Config{"default_renderer": "jinja"}})
	results := map[string][]string{}
	for id := range p.roots {
		load := p.master.Return(p, jid, id)
		if results[id] = strings.Split(load.GetStr("return"), "\n"); !load.GetBool("success") {
			p.Fatalf("%s: %s", id, load.GetStr("return"))
		}
	}
	for i, line := range strings.Split(strings.TrimSuffix(lines, "\n"), "\n") {
		p.same(line, func(id string) string { return results[id][i] })
	}
}

// template turns calls such as "list(False)" into lines that print their results.
func template(calls string) string {
	return regexp.MustCompile(`(?m)^(\w+)(\(.*)$`).ReplaceAllString(calls, `{{ salt['beacons.$1']$2 | tojson(sort_keys=True) }}`)
}

func (p pair) compareModule() {
	p.calls(template(`list()
add('nothing', [])
add('memusage', [{'percent': '101%'}], test=True)
add('memusage', [{'limit': 1}])
add('load', [{'averages': {'2m': [0, 1]}}])
add('load', [{'averages': {'1m': 1}}])
add('load', [{'averages': {'1m': [1]}}])
add('load', [{'onchangeonly': 1}])
add('load', [{'a': 1}])
add('ps', [{'processes': ['a']}])
add('ps', [{'a': 1}])
add('log', [{'a': 1}])
add('pkg', [{'pkgs': 'a'}])
add('memusage', [{'percent': '101%'}, {'interval': 3600}])
add('memusage', [{'percent': 1}])
modify('ps', [])
modify('memusage', [{'limit': 1}])
modify('memusage', [{'percent': '101%'}, {'interval': 3600}])
modify('memusage', [{'percent': 102}, {'interval': 3600}], test=True)
modify('memusage', [{'percent': 102}, {'interval': 3600}])
disable_beacon('memusage', test=True)
disable_beacon('memusage')
disable_beacon('ps')
enable_beacon('')
disable(test=True)
disable()
list()
save()
enable()
enable_beacon('memusage')
delete('memusage', test=True)
delete('memusage')
delete('memusage')
list(return_yaml=False)
reset()
list(return_yaml=False)
`))
	p.same("beacons.conf", func(id string) string { return p.read(id, "etc/minion.d/beacons.conf") })
}

func (p pair) read(id, name string) string {
	content, _ := os.ReadFile(filepath.Join(p.roots[id], name))
	return string(content)
}

func (p pair) compareStates() {
	p.master.WriteState(p, "beacons.sls", `
add: {beacon.present: [{name: memusage}, {percent: 101}, {interval: 3600}, {save: true}]}
again: {beacon.present: [{name: memusage}, {percent: 101}, {interval: 3600}]}
change: {beacon.present: [{name: memusage}, {percent: 102}, {interval: 3600}]}
invalid: {beacon.present: [{name: ps}, {processes: 1}]}
disable: {beacon.disabled: [{name: memusage}]}
enable: {beacon.enabled: [{name: memusage}]}
disable unknown: {beacon.disabled: [{name: ps}]}
enable unknown: {beacon.enabled: [{name: ps}]}
remove: {beacon.absent: [{name: memusage}, {save: true}]}
remove again: {beacon.absent: [{name: memusage}]}
`)
	for _, test := range []bool{true, false} {
		jid := p.master.Publish(p, lab.Job{Target: "twin-*", Fun: "state.sls", Args: []any{"beacons"}, Kwargs: lab.Config{"test": test}})
		p.same(fmt.Sprint("states with test=", test), func(id string) string {
			results := p.master.Return(p, jid, id).GetDict("return")
			if results.Len() != 10 {
				p.Errorf("%s ran %d states", id, results.Len())
			}
			for tag := range results.Fields() {
				results.GetDict(tag).Delete("start_time")
				results.GetDict(tag).Delete("duration")
			}
			return p.text(results)
		})
	}
}

func (p pair) compareEvents() {
	log := filepath.Join(lab.TempDir(p), "app.log")
	lab.WriteFile(p, log, "error: old\n")
	p.calls(template(fmt.Sprintf(`add('diskusage', [{'/': '0%%'}, {'/nowhere': 0}, {'interval': 1}])
add('memusage', [{'percent': 0}])
add('load', [{'averages': {'1m': [9998, 9999], '5m': [0, 9999], '15m': [0, 9999]}}])
add('procs', [{'beacon_module': 'ps'}, {'processes': {'beacons.test': 'running', 'absent-a': 'stopped', 'absent-b': 'running', 'absent-c': 1}}])
add('status', [{'loadavg': ['1-min']}, {'uptime': ['nothing']}, {'nproc': 'all'}])
add('log', [{'file': '%s'}, {'tags': {'bad': {'regex': 'error: '}, 'broken': {'regex': '('}, 'none': {}}}])
`, log)))

	// Figures and times move, so only their forms are compared.
	moving := regexp.MustCompile(`\d{4}-[\d-]+T[\d:.]+|\d+\.\d+`)
	forms := func(id string) []string {
		var all []string
		for _, event := range p.master.Events("salt/beacon/" + id + "/*") {
			data := event.Data.Copy()
			data.Delete("_stamp")
			all = append(all, moving.ReplaceAllString(event.Tag+" "+p.text(data), "N"))
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	for id := range p.roots {
		p.master.WaitForEvent(p, "salt/beacon/"+id+"/log/broken") // so it has noted where the file ends
	}
	file, err := os.OpenFile(log, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		p.Fatal(err)
	}
	defer file.Close()
	fmt.Fprint(file, "no error: here\nerror: é\n")
	for id := range p.roots {
		lab.Eventually(p, "all kinds of event from "+id, func() bool { return len(forms(id)) >= 9 })
	}
	p.same("events", func(id string) string { return strings.Join(forms(id), "\n") })
}

func (p pair) compareReturner() {
	for i, job := range []lab.Job{
		{Fun: "test.ping"},
		{Fun: "grains.item", Args: []any{"id"}},
		{Fun: "no.such"},
	} {
		job.Target = "twin-*"
		job.Extra = lab.Config{"ret": "rawfile_json", "ret_config": "audit", "metadata": value.DictOf("a", 1)}
		p.master.Publish(p, job)
		p.same(fmt.Sprint("rawfile_json of ", job.Fun), func(id string) string {
			lab.Eventually(p, "a line from "+id, func() bool { return strings.Count(p.read(id, "events"), "\n") > i })
			line, err := json.Load(strings.Split(p.read(id, "events"), "\n")[i])
			if err != nil {
				p.Fatal(err)
			}
			return p.text(line)
		})
	}
}
