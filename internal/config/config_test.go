package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinch/internal/value"
)

// loadFiles loads alternating names and texts from a new folder, which is also root_dir.
func loadFiles(t *testing.T, files ...string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(dir, value.DictOf("root_dir", dir))
}

func TestSettings(t *testing.T) {
	idFile := configSubdir + "/minion_id"
	for _, test := range []struct {
		files     []string
		key, want string
	}{
		{[]string{"minion", "\ufeffid:\tweb\r\nmaster: m\r\n"}, "id", "web"},
		{[]string{"minion", "\xff\xfei\x00d\x00:\x00 \x00w\x00"}, "id", "w"},
		{[]string{"minion", "# caf\xe9\nid: 1234\n"}, "id", "1234"},
		{[]string{"minion", "id: web\nappend_domain: example.org"}, "id", "web.example.org"},
		{[]string{"minion", "id: web.example.org\nappend_domain: example.org"}, "id", "web.example.org"},
		{[]string{idFile, "\ufeffkept \r\nmore"}, "id", "kept"},
		{[]string{idFile, "\r\nkept\n"}, "id", "kept"},
		{[]string{idFile, "kept", "minion.d/id.conf", "id: set"}, "id", "set"},
		{[]string{"minion", "id: a\nenvironment: dev"}, "saltenv", "dev"},
		{[]string{"minion", "id: a\nenvironment: dev\nsaltenv: prod"}, "environment", "prod"},
		{[]string{"minion", "id: a\nmaster: [only]"}, "master", "only"},
		{[]string{"minion", "id: a\nmaster_port: '4507'"}, "master_port", "4507"},
		{[]string{"minion", "id: a\ngrains:"}, "grains", "{}"},
		{[]string{"minion", "id: a\nx: {a: 1}", "minion.d/x.conf", "x: {b: 2}"}, "x", "{'b': 2}"},
		{[]string{"minion", "id: a\ninclude: [own]", "own", "x: own", "minion.d/x.conf", "x: d"}, "x", "own"},
		{[]string{"minion", "id: a\ndefault_include: other/*", "other/x", "x: other", "minion.d/x.conf", "x: d"}, "x", "other"},
		{[]string{"minion", "id: a", "minion.d/_schedule.conf", "schedule: {"}, "schedule", "{}"},
		{[]string{"minion", "id: a\ncachedir: /cache"}, "cachedir", "ROOT/cache"},
		{[]string{"minion", "id: a\npki_dir: pki\nappend_minionid_config_dirs: [pki_dir]"}, "pki_dir", "ROOT/pki/a"},
		{[]string{"minion", "id: a\nlog_dir: /logs"}, "log_file", "ROOT/logs/minion"},
		{[]string{"minion", "id: a\nlog_file: file:///dev/log"}, "log_file", "file:///dev/log"},
	} {
		c, err := loadFiles(t, test.files...)
		if err != nil {
			t.Errorf("%q: %v", test.files, err)
		} else if got := filepath.ToSlash(strings.Replace(c.Str(test.key), c.Str("root_dir"), "ROOT", 1)); got != test.want {
			t.Errorf("%q: %s is %s, want %s", test.files, test.key, got, test.want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1":                     "line 2",
		"a: 1\na: 2":                     "line 2",
		"- a":                            "must hold 'key: value' pairs, not a list",
		"include: x.conf":                "leads back to",
		"x:\n  grains: 1\ngrains: [a]":   "line 3: 'grains' must be a dictionary, not a list",
		"# port\nmaster_port: high":      "line 2: 'master_port' must be a number, not text",
		"pkg_lock_timeout: 15m":          "line 1: 'pkg_lock_timeout' must be a number, not text",
		"allow_unsigned_master: 'no'":    "line 1: 'allow_unsigned_master' must be True or False, not text",
		"cachedir: [a]":                  "line 1: 'cachedir' must be text, not a list",
		"requisite_semantics: sometimes": "line 1: 'requisite_semantics' must be pinch or salt, not 'sometimes'",
	} {
		_, err := loadFiles(t, "minion", "id: a", "minion.d/x.conf", text)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || !strings.Contains(got, "x.conf") {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, test := range []struct{ text, warning, failure string }{
		{"", "", ""},
		{"transport: tcp", "", "line 2: 'transport' must be zeromq"},
		{"transport: tcp\nfile_client: local", "", ""},
		{"master: [a, b]", "", ""},
		{"master_type: disable\nmaster: [a, b]", "", ""},
		{"master_type: failover\nmaster: [a]", "", ""},
		{"master_type: func\nmaster: find.master", "", "must be str, failover"},
		{"providers: {service: systemd}", "", ""},
		{"providers: {service: runit}", "", "'providers' is not supported"},
		{"ext_pillar: [{git: x}]", "", ""},
		{"ext_pillar: [{git: x}]\nfile_client: local", "", "'ext_pillar' is not supported"},
		{"module_executors: [direct_call]", "", ""},
		{"sudo_user: bob\nengines: [x]", "line 3: 'engines' is ignored", "line 2: 'sudo_user'"},
		{"schedule: {__mine_interval: {function: mine.update}}", "", ""},
		{"log_rotate_max_bytes: 1000", "'log_rotate_max_bytes' is ignored", ""},
		{"include: nothing", "matches no files", ""},
		{"failhard: 'False'", "counts as True", ""},
		{"file_roots: {base: /srv}", "no list of folders for 'base'", ""},
	} {
		c, err := loadFiles(t, "minion", "id: a\n"+test.text)
		if err != nil {
			t.Fatal(err)
		}
		warnings, err := c.Check()
		if (len(warnings) == 0) != (test.warning == "") || !strings.Contains(fmt.Sprint(warnings), test.warning) {
			t.Errorf("%q: got the warnings %q, want %q", test.text, warnings, test.warning)
		}
		if (err == nil) != (test.failure == "") || !strings.Contains(fmt.Sprint(err), test.failure) {
			t.Errorf("%q: got the error %v, want %q", test.text, err, test.failure)
		}
	}
}

func TestNewID(t *testing.T) {
	for _, test := range []struct {
		settings *value.Dict
		want     string
	}{
		{value.DictOf(), "Web.EU.example.org"},
		{value.DictOf("minion_id_lowercase", true), "web.eu.example.org"},
		{value.DictOf("minion_id_remove_domain", true), "Web"},
		{value.DictOf("minion_id_remove_domain", "EXAMPLE.org"), "Web.EU"},
		{value.DictOf("minion_id_remove_domain", "ample.org"), "Web.EU.example.org"},
	} {
		c := Defaults().With(test.settings).With(value.DictOf("root_dir", t.TempDir()))
		if err := c.chooseID(func() string { return "Web.EU.example.org" }); err != nil || c.Str("id") != test.want {
			t.Errorf("%s: got %s, %v; want %s", value.Repr(test.settings), c.Str("id"), err, test.want)
		}
		if kept, _ := os.ReadFile(c.idFile()); string(kept) != test.want {
			t.Errorf("minion_id holds %q, want %q", kept, test.want)
		}
	}
}

func TestSettingsAreSavedWhereTheyAreRead(t *testing.T) {
	for text, want := range map[string]string{"": "minion.d", "default_include: [a/*.conf, b/*.conf]": "a"} {
		c, err := loadFiles(t, "minion", "id: a\n"+text)
		if err != nil {
			t.Fatal(err)
		}
		if got := c.IncludeDir(); got != filepath.Join(c.Str("config_dir"), want) {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

// Fleets' config files hold these keys, so the list only grows.
func TestOwnSettingsAreKept(t *testing.T) {
	promised := []string{
		"allow_unsigned_master", "beacon_timeout", "cmd_output_limit", "max_message_size", "metrics_address",
		"pillar_mask_output", "pkg_lock_timeout", "python_fallback", "python_interpreter", "python_load_timeout",
		"python_timeout", "requisite_semantics", "return_spool_max_age", "return_spool_max_bytes", "returner_timeout",
	}
	for _, key := range promised {
		if _, err := loadFiles(t, "minion", "id: a\n"+key+": [1]"); !strings.Contains(fmt.Sprint(err), "'"+key+"' must be") {
			t.Errorf("%s is not known, or its type is not checked: %v", key, err)
		}
	}
	for key := range ownDefaults().Fields() {
		if !slices.Contains(promised, key) {
			t.Errorf("%s is new: add it to the list, and keep it for good", key)
		}
	}
}
