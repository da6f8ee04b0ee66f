//go:build hosts

// Package builds makes the programs that the Windows tests install.
package builds

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Variable names a folder that Dir has filled already, since there is no Go compiler under Wine.
const Variable = "PINCH_TEST_BUILDS"

// The versions of pinch.exe, of the one in next.zip, and of standin.exe, whose daemon never signs in.
const (
	Version       = "7.31.4001"
	NextVersion   = "7.31.4002"
	BrokenVersion = "0.9.0"
)

// Dir returns a folder with pinch.exe, next.zip and standin.exe.
func Dir(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv(Variable); dir != "" {
		return dir
	}
	dir := t.TempDir()
	cmd := exec.Command("go", "build", "-trimpath", "-tags", "hosts", "-ldflags", "-s -w -X pinch/internal/version.Pinch="+Version,
		"-o", dir, "pinch/cmd/pinch", "pinch/test/hosts/windows/standin")
	cmd.Env = append(os.Environ(), "GOOS=windows", "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	if err := zipNextVersion(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// zipNextVersion changes the version in the finished program, which saves linking it again.
func zipNextVersion(dir string) error {
	program, err := os.ReadFile(filepath.Join(dir, "pinch.exe"))
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	member, err := archive.CreateHeader(&zip.FileHeader{Name: "pinch.exe", Method: zip.Store})
	if err != nil {
		return err
	}
	_, err = member.Write(bytes.ReplaceAll(program, []byte(Version), []byte(NextVersion)))
	return errors.Join(err, archive.Close(), os.WriteFile(filepath.Join(dir, "next.zip"), packed.Bytes(), 0o644))
}
