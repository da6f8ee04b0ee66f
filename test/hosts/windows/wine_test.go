//go:build linux && hosts

// Package windows_test runs the Windows build under Wine: as a service of a real master, and through its own tests.
package windows_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinch/internal/testenv"
	"pinch/test/hosts/windows/internal/builds"
	"pinch/test/internal/lab"
	"pinch/test/internal/tools"
)

// wine is a Windows machine that lasts as long as the test.
type wine struct{ top, prefix, builds string }

func TestUnderWine(t *testing.T) {
	w := startWine(t)
	t.Run("unit tests", func(t *testing.T) { w.goTest(t, nil, unitTestPackages(t, w.top)...) })
	t.Run("modules", func(t *testing.T) { w.goTest(t, nil, "-tags", "hosts", "./test/hosts/windows/modules") })
	t.Run("setup", func(t *testing.T) {
		w.goTest(t, []string{"PINCH_TEST_MSI=" + windowsPath(w.buildMSI(t))}, "-tags", "hosts", "./test/hosts/windows/setup")
	})
	t.Run("master", func(t *testing.T) { underAMaster(t, w) })
}

func startWine(t *testing.T) wine {
	for _, program := range []string{"wine", "wixl", "x86_64-w64-mingw32-gcc"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, "%s is not installed: run scripts/need wine wixl", program)
		}
	}
	tools.DependOnSources(t)
	w := wine{top: tools.Top(t), prefix: lab.TempDir(t), builds: builds.Dir(t)}
	t.Cleanup(func() {
		for _, flag := range []string{"--kill", "--wait"} {
			_ = w.inPrefix(exec.Command("wineserver", flag)).Run() // it may have ended by itself
		}
	})
	w.run(t, "cmd", "/c", "exit")
	// Wine stops its services a minute after the last ordinary program, and so also after a test that was killed.
	lab.Spawn(t, w.command(w.build("standin.exe"), "wait", `C:\keep`), filepath.Join(w.prefix, "keep.log"))
	return w
}

func (w wine) build(name string) string { return filepath.Join(w.builds, name) }

// file returns where a path on C: is on this machine.
func (w wine) file(path string) string {
	return filepath.Join(w.prefix, "drive_c", strings.ReplaceAll(strings.TrimPrefix(path, "C:"), `\`, "/"))
}

func (w wine) read(path string) string {
	text, _ := os.ReadFile(w.file(path))
	return string(text)
}

func windowsPath(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

func (w wine) inPrefix(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(os.Environ(), "WINEPREFIX="+w.prefix)
	return cmd
}

func (w wine) command(args ...string) *exec.Cmd {
	return w.inPrefix(exec.Command(filepath.Join(w.top, "scripts", "wine"), args...))
}

func (w wine) run(t *testing.T, args ...string) string {
	t.Helper()
	return output(t, w.command(args...))
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%.200s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w wine) goTest(t *testing.T, env []string, args ...string) {
	flags := []string{"test", "-C", w.top, "-exec", filepath.Join(w.top, "scripts", "wine"), "-trimpath", "-ldflags=-s -w", "-vet=off", "-count=1"}
	cmd := w.inPrefix(exec.Command("go", append(flags, args...)...))
	cmd.Env = slices.Concat(cmd.Env, env, []string{"GOOS=windows", "CGO_ENABLED=0", builds.Variable + "=" + windowsPath(w.builds)})
	t.Log(output(t, cmd))
}

func unitTestPackages(t *testing.T, top string) []string {
	cmd := exec.Command("go", "list", "-C", top, "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}", "./...")
	cmd.Env = append(os.Environ(), "GOOS=windows", "CGO_ENABLED=0")
	listed, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Fields(string(listed)), func(name string) bool { return strings.HasPrefix(name, "pinch/test/") })
}

func (w wine) buildMSI(t *testing.T) string {
	dist := t.TempDir()
	output(t, exec.Command(filepath.Join(w.top, "scripts", "package-windows"), w.build("pinch.exe"), builds.Version, "amd64", dist))
	return filepath.Join(dist, "pinch-"+builds.Version+"-windows-amd64.msi")
}
