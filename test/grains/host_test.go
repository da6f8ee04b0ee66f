//go:build linux

// Package grains_test compares Pinch's grains and default settings with those of Salt on the same host.
package grains_test

import (
	"path/filepath"
	"slices"
	"testing"

	"pinch/internal/config"
	"pinch/internal/json"
	"pinch/internal/value"
	"pinch/test/internal/tools"
)

func configDir(t *testing.T) string {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "minion"), "id: wéb-1\nmaster: 127.0.0.1\nroot_dir: "+dir+"\n")
	return dir
}

func answer(t *testing.T, program string, args ...string) *value.Dict {
	parsed, err := json.Load(output(t, program, args...))
	if err != nil {
		t.Fatal(err)
	}
	return parsed.(*value.Dict)
}

// compare wants the same keys and values, but for those that are excused.
func compare(t *testing.T, salt, pinch *value.Dict, excused ...string) {
	all := salt.Copy()
	all.Update(pinch)
	for key := range all.Fields() {
		if !slices.Contains(excused, key) && (salt.Has(key) != pinch.Has(key) || !value.Equal(salt.Get(key), pinch.Get(key))) {
			t.Errorf("%s: Salt has %s, Pinch has %s", key, show(salt.Get(key)), show(pinch.Get(key)))
		}
	}
	t.Logf("compared %d keys", all.Len()-len(excused))
}

func show(v value.Value) string {
	if v == nil {
		return "nothing"
	}
	return value.Repr(v)
}

func TestGrainsEqualSalts(t *testing.T) {
	args := []string{"-c", configDir(t), "--local", "--out=json", "grains.items"}
	salt := answer(t, tools.Salt(t, "3008")+"/bin/salt-call", args...).GetDict("local")
	pinch := answer(t, tools.Pinch(t)+"/salt-call", args...).GetDict("local")
	for _, grains := range []*value.Dict{salt, pinch} {
		// Salt's order is that of a set or a folder.
		for _, name := range []string{"fqdn_ip4", "fqdn_ip6", "disks", "ssds"} {
			if err := value.Sort(value.Listify(grains.Get(name))); err != nil {
				t.Fatal(err)
			}
		}
	}
	compare(t, salt, pinch, "pid", "pinch_version", "package", "ca_truststore",
		"pythonexecutable", "pythonpath", "pythonversion", "saltpath", "zmqversion")
}

func TestDefaultSettingsEqualSalts(t *testing.T) {
	const script = "import json, sys, salt.config; print(json.dumps(dict(salt.config.minion_config(sys.argv[1]).items())))"
	dir := configDir(t)
	salt := answer(t, tools.Salt(t, "3008")+"/bin/python", "-c", script, filepath.Join(dir, "minion"))
	cfg, err := config.Load(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	pinch := cfg.Dict()
	for key := range pinch.Fields() {
		if !salt.Has(key) {
			pinch.Delete(key) // one of Pinch's own
		}
	}
	compare(t, salt, pinch, "__cli", "tracing", "metrics")
}
