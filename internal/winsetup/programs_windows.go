// Package winsetup installs Pinch on Windows as the salt-minion service, removes it, and switches it to another version.
package winsetup

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/host"
)

const retiredSuffix = ".old"

// programDir is open to all for reading and closed for writing, as Program Files is.
func programDir() string {
	return filepath.Join(cmp.Or(os.Getenv("ProgramFiles"), `C:\Program Files`), "Pinch")
}

// Program returns the path of the installed pinch.exe.
func Program() string { return filepath.Join(programDir(), "pinch.exe") }

func aliases() []string {
	return []string{filepath.Join(programDir(), "salt-call.exe"), filepath.Join(programDir(), "salt-minion.exe")}
}

// placePrograms makes a program the installed one, under all three names, even while the present one runs.
func placePrograms(program string) error {
	if err := os.MkdirAll(programDir(), 0o755); err != nil {
		return err
	}
	defer removeRetired()
	fresh := host.TempPath(programDir())
	defer os.Remove(fresh)
	if err := CopyProgram(program, fresh); err != nil {
		return err
	}
	for _, alias := range aliases() {
		link := host.TempPath(programDir())
		if err := os.Link(fresh, link); err != nil {
			return err
		}
		if err := swapIn(link, alias); err != nil {
			return errors.Join(err, os.Remove(link))
		}
	}
	return swapIn(fresh, Program())
}

// CopyProgram copies a file, which takes the ACL of its new folder.
func CopyProgram(from, to string) error {
	program, err := os.Open(from)
	if err != nil {
		return err
	}
	defer program.Close()
	return host.WriteFrom(to, program, host.WriteOptions{Fresh: true})
}

func swapIn(fresh, path string) error {
	retired, err := retire(path)
	if err != nil {
		return err
	}
	if err = host.Rename(fresh, path); err != nil && retired != "" {
		return errors.Join(err, host.Rename(retired, path))
	}
	return err
}

// retire moves a program out of the way: one that runs can be renamed, but neither replaced nor removed.
// It returns "" if there is none.
func retire(path string) (string, error) {
	retired := path + "." + rand.Text()[:8] + retiredSuffix
	err := host.Rename(path, retired)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return retired, err
}

// removeRetired returns those that still run, which a later call removes.
func removeRetired() (left []string) {
	entries, _ := os.ReadDir(programDir())
	for _, entry := range entries {
		path := filepath.Join(programDir(), entry.Name())
		if strings.HasSuffix(path, retiredSuffix) && os.Remove(path) != nil {
			left = append(left, path)
		}
	}
	return left
}

// removePrograms leaves to the next boot what still runs, such as this very program.
func removePrograms() error {
	for _, path := range append(aliases(), Program()) {
		if _, err := retire(path); err != nil {
			return err
		}
	}
	left := removeRetired()
	if len(left) == 0 {
		_ = os.Remove(programDir()) // unless the MSI's files are in it
		return nil
	}
	for _, path := range append(left, programDir()) {
		_ = windows.MoveFileEx(windows.StringToUTF16Ptr(path), nil, windows.MOVEFILE_DELAY_UNTIL_REBOOT) // at worst it stays
	}
	return nil
}
