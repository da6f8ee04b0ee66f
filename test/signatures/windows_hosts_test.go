//go:build unix && hosts

package signatures_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/testenv"
	"pinch/test/internal/tools"
)

// windowsReport is what gendoc prints under Wine, since only a Windows program holds the Windows tables.
type windowsReport struct {
	Functions []struct {
		Kind, Module, Name   string
		Params               []string
		Positional           int
		VarArgs, VarKeywords string
	}
	Files map[string]string
}

func askWine(t *testing.T) (report windowsReport) {
	if _, err := exec.LookPath("wine"); err != nil {
		testenv.Missing(t, "wine is not installed: run scripts/need wine")
	}
	tools.DependOnSources(t)
	top := tools.Top(t)
	command := exec.CommandContext(t.Context(), "go", "run", "-C", top, "-trimpath", "-ldflags=-s -w",
		"-exec", filepath.Join(top, "scripts", "wine"), "./tools/gendoc", "-json", ".")
	command.Env = append(os.Environ(), "GOOS=windows", "CGO_ENABLED=0")
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &report)
	}
	if err != nil {
		t.Fatalf("gendoc: %v\n%s", err, stderr.String())
	}
	return report
}

// windowsFiles names the files of Salt's that supply a module on Windows.
func windowsFiles(kind, moduleName string) []string {
	switch kind + " " + moduleName {
	case "modules cmd":
		return []string{"modules.cmdmod"}
	case "modules user", "modules group":
		return []string{"modules.win_" + moduleName + "add"}
	case "modules disk", "modules file", "modules network", "modules pkg", "modules service", "modules shadow", "modules status",
		"modules system", "modules timezone", "states system":
		return []string{kind + ".win_" + moduleName}
	}
	return []string{kind + "." + moduleName}
}

func TestWindows(t *testing.T) {
	report := askWine(t)
	var functions []function
	for _, fn := range report.Functions {
		params := withStars(fn.Params, fn.Positional, fn.VarArgs, fn.VarKeywords)
		functions = append(functions, function{fn.Name, fn.Kind, fn.Module, params, windowsFiles(fn.Kind, fn.Module)})
	}
	compare(t, functions, nil, "testdata/salt-functions-windows.txt")

	for name, want := range report.Files {
		if got, _ := os.ReadFile(filepath.Join(tools.Top(t), name)); string(got) != want && !*update {
			t.Errorf("%s is stale: run go generate ./...", name)
		}
	}
}
