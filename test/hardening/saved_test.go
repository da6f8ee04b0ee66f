//go:build linux

package hardening_test

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

// tree has each kind of file that a person writes, and each of them adds a word to the result.
func tree() map[string]string {
	return map[string]string{
		"minion":                  settings + "word: main é\n",
		"minion.d/more.conf":      "more: included é\n",
		"minion.d/_schedule.conf": "schedule:\n  job:\n    function: test.echo\n    args:\n      - scheduled é\n    hours: 1\n",
		"minion.d/beacons.conf":   "beacons:\n  log:\n    - file: beacon é\n",
		"grains":                  "word: grain é\n",
		"pillar/top.sls":          "base: # é\n  '*':\n    - data\n",
		"pillar/data.sls":         "#!jinja|yaml\nword: {{ 'pillar é' }}\nlines: |\n  one\n  two\nlast: 1\n",
		"states/top.sls":          "base: # é\n  '*':\n    - main\n",
		"states/map.jinja":        "{% set word = 'imported é' %}\n",
		"states/defaults.yaml":    "word: yaml é\n",
		"states/defaults.json":    "{\"word\":\n\"json é\"}\n",
		"states/part.jinja":       "part: included template é\n",
		"states/template.jinja":   "{{ 'template é' }}\n",
		"states/other.sls":        "#!yaml\nother:\n  test.nop:\n    - name: other é\n",
		"states/main.sls": `{% from 'map.jinja' import word %}
{% import_yaml 'defaults.yaml' as y %}
{% import_json 'defaults.json' as j %}
{% import 'template.jinja' as t %}
include:
  - other
main é:
  test.nop:
    - words: {{ [opts.word, opts.more, opts.schedule.job.args[0], opts.beacons.log[0].file, grains.word,
        pillar.word, pillar.lines.split(), word, y.word, j.word, t | trim] | tojson }}
    - {% include 'part.jinja' %}
`,
	}
}

const wantFromTree = `{"main é": {"words": ["main é", "included é", "scheduled é", "beacon é", "grain é", "pillar é", ["one", "two"],
	"imported é", "yaml é", "json é", "template é"], "part": "included template é"}, "other": {"name": "other é"}}`

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func ending(end string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, "\n", end) }
}

func (h host) save(form func(name, text string) string) {
	for name, text := range tree() {
		h.write(name, form(name, h.placed(text)))
	}
}

// arguments merges the arguments of each state in the output of state.show_highstate.
func arguments(output string) map[string]any {
	var high struct {
		Local map[string]struct{ Test []any }
	}
	_ = json.Unmarshal([]byte(output), &high)
	states := map[string]any{}
	for id, state := range high.Local {
		merged := map[string]any{}
		for _, item := range state.Test {
			argument, _ := item.(map[string]any)
			for key, v := range argument {
				merged[key] = v
			}
		}
		delete(merged, "order")
		states[id] = merged
	}
	return states
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	var want map[string]any
	must(t, json.Unmarshal([]byte(wantFromTree), &want))
	for name, form := range map[string]func(string) string{
		"clean":            ending("\n"),
		"CRLF":             ending("\r\n"),
		"CR":               ending("\r"),
		"trailing spaces":  ending("  \n"),
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"BOM":              func(text string) string { return "\ufeff" + text },
		"UTF-16 LE":        func(text string) string { return inUTF16(binary.LittleEndian, "\ufeff"+ending("\r\n")(text)) },
		"UTF-16 BE":        func(text string) string { return inUTF16(binary.BigEndian, "\ufeff"+text) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.save(func(_, text string) string { return form(text) })
			if out, _ := h.call("state.show_highstate"); !reflect.DeepEqual(arguments(out), want) {
				t.Errorf("got %s", out)
			}

			// The files that Pinch rewrites must keep what they held.
			for _, args := range [][]string{{"grains.setval", "new", "1"}, {"schedule.add", "new", "function=test.ping", "hours=1", "offline=True"}} {
				if out, ok := h.call(args...); !ok {
					t.Errorf("%v: %s", args, out)
				}
			}
			for _, name := range []string{"grains", "minion.d/_schedule.conf"} {
				if text, err := os.ReadFile(filepath.Join(h.root, name)); !strings.Contains(string(text), "new:") {
					t.Errorf("%s holds %q, %v", name, text, err)
				}
			}
			if out, _ := h.call("state.show_highstate"); !reflect.DeepEqual(arguments(out), want) {
				t.Errorf("after rewriting, got %s", out)
			}
		})
	}
}

func TestAnAmbiguousFileIsNamedWithItsFault(t *testing.T) {
	for cause, form := range map[string]func(string) string{
		"byte 0xe9 is not valid UTF-8":     func(text string) string { return strings.ReplaceAll(text, "é", "\xe9") },
		"UTF-16 without a byte order mark": func(text string) string { return inUTF16(binary.LittleEndian, text) },
	} {
		for faulty := range tree() {
			if strings.HasSuffix(faulty, "top.sls") && strings.HasPrefix(cause, "byte") {
				continue // the accent is in a comment, where it does no harm
			}
			h := newHost(t)
			h.save(func(name, text string) string {
				if name == faulty {
					return form(text)
				}
				return text
			})
			if out, ok := h.call("state.show_highstate"); ok || !strings.Contains(out, cause) || !strings.Contains(out, filepath.Base(faulty)) {
				t.Errorf("%s, %s: got %.600s", faulty, cause, out)
			}
		}
	}
}
