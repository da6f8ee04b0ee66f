//go:build linux && hosts

// Package hosts_test compares Pinch with Salt on throwaway hosts, for the cases that change a machine.
package hosts_test

import (
	"os"
	"path/filepath"
	"testing"

	"pinch/test/internal/compare"
	"pinch/test/internal/testhost"
	"pinch/test/internal/tools"
)

func TestCases(t *testing.T) {
	testhost.Require(t)
	compare.RunDir(t, "testdata", onHosts(t))
}

// onHosts gives each side of a case a fresh host, of the kind that the case's "set host NAME" line names.
// The source of each mount must have a new name whenever it has new content.
func onHosts(t *testing.T, mounts ...testhost.Mount) compare.Options {
	recipe, err := os.ReadFile(filepath.Join(tools.Top(t), "scripts", "host-root"))
	if err != nil {
		t.Fatal(err)
	}
	id := string(recipe)
	for _, mount := range mounts {
		id += mount.Source
	}
	boot := func(t *testing.T, c *compare.Case, root string, programs []string) compare.Machine {
		all := append([]testhost.Mount{{Source: root, Writable: true}}, mounts...)
		for _, dir := range programs {
			all = append(all, testhost.Mount{Source: dir})
		}
		return testhost.Boot(t, testhost.Options{Root: c.Settings["host"], Mounts: all})
	}
	return compare.Options{NewMachine: boot, MachineID: id}
}
