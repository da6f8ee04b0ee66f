package render

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/fileclient"
	"pinch/internal/module"
	"pinch/internal/value"
)

type againArgs struct {
	Text string `salt:"text"`
}

// again renders a text that can refer to itself as text.
func again(ctx context.Context, env *module.Env, a againArgs) (value.Value, error) {
	return Data(ctx, env, Source{Text: []byte(a.Text), Context: value.DictOf("text", a.Text)})
}

func testEnv(t *testing.T, files map[string]string) *module.Env {
	root := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	funcs := func() []module.Func { return []module.Func{module.Def("again", again)} }
	env := module.NewEnv(config.FromDict(value.DictOf("cachedir", t.TempDir())), []module.Provider{{Name: "demo", Funcs: funcs}}, nil)
	env.Files = fileclient.NewLocal(value.DictOf("base", []string{root}), env.Config)
	env.Pillar.Set("password", "hunter2: x")
	return env
}

func outcome(v value.Value, err error) string {
	if err != nil {
		return err.Error()
	}
	return value.Repr(v)
}

func utf16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestDataReadsOddFilesOrSaysWhyNot(t *testing.T) {
	env := testEnv(t, map[string]string{"wide.yaml": utf16("b: 2\r\n"), "latin.yaml": "# caf\xe9\nb: 3\n"})
	for text, want := range map[string]string{
		utf16("a: {{ 1 }}\r\n"):                           "{'a': 1}",
		"\ufeff#!yaml\na: '{{ 1 }}'":                      "{'a': '{{ 1 }}'}",
		"# caf\xe9\n{# \xe9 #}a: {{ 1 }}":                 "{'a': 1}",
		"{% import_yaml 'wide.yaml' as y %}a: {{ y.b }}":  "{'a': 2}",
		"{% import_yaml 'latin.yaml' as y %}a: {{ y.b }}": "{'a': 3}",
		"#!yaml\na: caf\xe9":                              "byte 0xe9 is not valid UTF-8; save the file as UTF-8; line 2 of salt://a.sls",
		"a:\n\t- b\n":                                     "Illegal tab character: indent with spaces; line 2 of salt://a.sls",
		"#!json\n{\n\"a\": }":                             "Expecting value: line 3 column 6 (char 8); line 3 of salt://a.sls",
		"#!mako\n":                                        "The renderer 'mako' is not available",
		"#!yaml|jinja\na: 1":                              "The renderer 'jinja' needs text, but the one before it gave a dict",
		"{{ '10.0.0.0/8' | network_hosts }}":              "Jinja error: a collection exceeds the limit",
		"{{ range(99) | permutations | list }}":           "Jinja error: a collection exceeds the limit",
	} {
		if got := outcome(Data(t.Context(), env, Source{Text: []byte(text), Name: "a.sls"})); !strings.HasPrefix(got, want) {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTemplateKeepsOrRefusesForeignBytes(t *testing.T) {
	env := testEnv(t, map[string]string{"near": "beside"})
	for text, want := range map[string]string{
		"\ufeff{{ 1 }}\n":        "\ufeff1\n",
		"\x00\xff{{ 1 }}":        "\x00\xff{{ 1 }}",
		"{# caf\xe9 #}{{ 1 }}":   "1",
		"{{ 1 }}\nlong caf\xe9":  "salt://conf, line 2: byte 0xe9 is not valid UTF-8; save the file as UTF-8",
		"{% include './near' %}": "beside",
		"{{ sls is defined }}":   "False",
	} {
		got, err := Template(t.Context(), env, "jinja", Source{Text: []byte(text), Name: "conf"})
		if err != nil {
			got = err.Error()
		}
		if runtime.GOOS == "windows" {
			want = strings.ReplaceAll(want, "\n", "\r\n")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestErrorsDoNotShowWhatWasInserted(t *testing.T) {
	text := "user:\n  name: ann\n  password: {{ pillar.password }}\n"
	got := outcome(Data(t.Context(), testEnv(t, nil), Source{Text: []byte(text), Name: "a.sls"}))
	if strings.Contains(got, "hunter2") || !strings.Contains(got, "  name: ann\n  password: [...]"+marker) {
		t.Errorf("got %s", got)
	}
}

func TestEndlessRecursionGetsAShortRefusal(t *testing.T) {
	env := testEnv(t, map[string]string{"self": "{% include 'self' %}"})
	const cycle = "{% set d = {} %}{% do d.update(a=d, b=d) %}"
	for _, text := range []string{
		"{{ salt.demo.again(text) }}", "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "{% include 'self' %}",
		cycle + "{{ d | xml }}", cycle + "{{ d | json_encode_dict }}",
	} {
		if got := outcome(again(t.Context(), env, againArgs{text})); !strings.Contains(got, "limit of") || len(got) > 500 {
			t.Errorf("%s gave %.1000s", text, got)
		}
	}
}
