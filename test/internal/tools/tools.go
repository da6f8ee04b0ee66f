//go:build unix

// Package tools gives tests the programs that they run: real Salt, and Pinch as built from this tree.
package tools

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Top returns the top folder of the source tree.
func Top(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != "/" {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatal("the tests must run inside the source tree")
	return ""
}

// Salt returns the venv of a Salt release such as "3008", and installs it if need be.
func Salt(t testing.TB, release string) string {
	t.Helper()
	script := filepath.Join(Top(t), "scripts", "salt-venv")
	return once(t, "salt "+release, func() (string, error) { return output(exec.Command(script, release)) })
}

// Pinch returns a folder with pinch, salt-call and salt-minion, built with cgo if this test was.
func Pinch(t testing.TB) string {
	t.Helper()
	return build(t, cgoEnabled)
}

// StaticPinch is Pinch for the build without cgo.
func StaticPinch(t testing.TB) string {
	t.Helper()
	return build(t, "0")
}

func build(t testing.TB, cgo string) string {
	t.Helper()
	top := Top(t)
	bin := filepath.Join(top, "bin", "test-cgo"+cgo)
	return once(t, bin, func() (string, error) {
		if err := os.MkdirAll(bin, 0o755); err != nil {
			return "", err
		}
		// Test packages run side by side, and each builds into the same folder.
		cmd := exec.Command("flock", bin+".lock", "make", "-s", "-C", top, "build", "BIN="+bin, "CGO_ENABLED="+cgo)
		if _, err := output(cmd); err != nil {
			return "", err
		}
		return bin, statSources(top)
	})
}

// DependOnSources makes a test that builds the tree by itself run again whenever the tree has changed.
func DependOnSources(t testing.TB) {
	t.Helper()
	if err := statSources(Top(t)); err != nil {
		t.Fatal(err)
	}
}

// statSources makes go test's result cache depend on the sources, which only a child process has read.
func statSources(top string) error {
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != top && (entry.Name()[0] == '.' || path == filepath.Join(top, "bin")):
			err = fs.SkipDir
		case strings.HasSuffix(path, ".go"):
			_, err = os.Stat(path)
		}
		return err
	})
}

var made sync.Map // name to func() (string, error)

func once(t testing.TB, name string, create func() (string, error)) string {
	t.Helper()
	first, _ := made.LoadOrStore(name, sync.OnceValues(create))
	path, err := first.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}
