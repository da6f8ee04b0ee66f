//go:build windows && hosts

package modules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinch/internal/module"
)

// standInChoco keeps each installed package as a file that holds its version, and logs what would change something.
// Its source has version 2.0.0 of every package but "broken".
func standInChoco(args []string) (code int) {
	home := os.Getenv("ChocolateyInstall")
	after := func(word, otherwise string) string {
		if i := slices.Index(args, word); i >= 0 {
			return args[i+1]
		}
		return otherwise
	}
	if !slices.Contains(args, "--limit-output") && args[0] != "-v" {
		exitOn(os.WriteFile(filepath.Join(home, "last"), []byte(strings.Join(args, "|")), 0o666))
	}
	switch args[0] {
	case "-v":
		fmt.Print(os.Getenv("PINCH_CHOCO_VERSION"), "\r\n")
	case "search":
		fmt.Print(args[1], "|2.0.0\r\n", args[1], "-extras|9.0\r\n")
	case "list", "source":
		if args[0] == "list" && slices.Contains(args, "--local-only") != (os.Getenv("PINCH_CHOCO_VERSION") < "2") {
			return 1
		}
		files, _ := filepath.Glob(filepath.Join(home, "*."+args[0]))
		for _, file := range files {
			text, _ := os.ReadFile(file)
			fmt.Printf("%s|%s\r\n", strings.TrimSuffix(filepath.Base(file), "."+args[0]), text)
		}
	case "sources":
		row := after("--source", "") + "|False|" + after("--user", "") + "||0|False|False|False"
		exitOn(os.WriteFile(filepath.Join(home, after("--name", "")+".source"), []byte(row), 0o666))
	case "install", "upgrade":
		if args[1] == "broken" {
			fmt.Print("broken not installed.")
			return 1
		}
		exitOn(os.WriteFile(filepath.Join(home, args[1]+".list"), []byte(after("--version", "2.0.0")), 0o666))
		return 3010
	case "uninstall":
		if args[1] == "stuck" || os.Remove(filepath.Join(home, args[1]+".list")) != nil {
			return 1
		}
	}
	return 0
}

func minionWithChoco(t *testing.T, version string) *testMinion {
	m := newMinion(t)
	program, err := os.ReadFile(self(t))
	if err != nil {
		t.Fatal(err)
	}
	m.write(m.path(`bin\choco.exe`), string(program))
	m.write(m.path("chocolatey.list"), version)
	t.Setenv("ChocolateyInstall", m.root)
	t.Setenv("PINCH_CHOCO_VERSION", version)
	return m
}

func (m *testMinion) chocoRan(want string) {
	m.t.Helper()
	if got, _ := os.ReadFile(m.path("last")); string(got) != want {
		m.t.Errorf("choco ran as %s, want %s", got, want)
	}
}

func TestChocolateyModule(t *testing.T) {
	m := minionWithChoco(t, "1.4.0")
	m.call("chocolatey.install", "git", "1.5", module.Kw("install_args", `/DIR="C:\a b\" & x`, "virus_check", false, "execution_timeout", 60))
	m.chocoRan(`install|git|--version|1.5|--installarguments|/DIR="C:\a b\" & x|--execution-timeout|60|--skipviruscheck|--no-progress|--yes`)
	m.returns("{git: ['1.5']}", "chocolatey.list", module.Kw("local_only", true))
	m.fails("Running chocolatey failed: broken not installed.", "chocolatey.upgrade", "broken")
	m.fails("cannot be the name of a package", "chocolatey.uninstall", "--all")
	m.returns(`Chocolatey found at $ROOT\bin\choco.exe`, "chocolatey.bootstrap")
	m.has(m.state("chocolatey.source_present", "{name: own, source_location: 'D:\\feed', username: me}"),
		`{comment: Source own added successfully, changes: {own: {old: '', new: {'URL: ': 'D:\feed', Disabled: 'False', 'User: ': me}}}}`)
	m.has(m.state("chocolatey.source_present", "{name: OWN, source_location: x}"), "{result: true, changes: {}}")
}

func TestChocolateyStates(t *testing.T) {
	m := minionWithChoco(t, "2.2.2")
	m.write(m.path("Git.list"), "1.6.0")
	m.write(m.path("stuck.list"), "1")
	m.has(m.state("chocolatey.installed", "{name: git, version: '1.6'}"), "{result: true, changes: {}, comment: git 1.6 is already installed}")
	m.has(m.state("chocolatey.installed", "{name: git, version: '1.5', test: true}"), "{result: null, comment: git 1.5 will be installed over git 1.6.0}")
	m.has(m.state("chocolatey.installed", "{name: git, version: '1.5'}"),
		"{result: true, comment: git installed successfully, changes: {Git: {old: [1.6.0], new: ['1.5']}}}")
	m.chocoRan("install|git|--version|1.5|--force|--no-progress|--yes")
	m.has(m.state("chocolatey.upgraded", "{name: git}"), "{comment: git upgraded successfully, changes: {Git: {old: ['1.5'], new: [2.0.0]}}}")
	m.has(m.state("chocolatey.upgraded", "{name: git, version: '1.9'}"), "{changes: {}, comment: git 2.0.0 (newer) is already installed}")
	m.has(m.state("chocolatey.installed", "{name: chocolatey}"), "{changes: {}, comment: chocolatey 2.2.2 is already installed}")
	m.has(m.state("chocolatey.uninstalled", "{name: git}"), "{comment: git uninstalled successfully, changes: {Git: {old: [2.0.0], new: ''}}}")
	m.has(m.state("chocolatey.uninstalled", "{name: stuck}"), "{result: false, comment: Failed to uninstall stuck}")
}
