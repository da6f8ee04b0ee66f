package host

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Which returns the path of a program, or "". After PATH it tries the system's folders, which a daemon's PATH may lack.
func Which(name string) string {
	if strings.ContainsAny(name, "/"+string(os.PathSeparator)) {
		return executable(name)
	}
	return whichIn(name, os.Getenv("PATH"))
}

// SystemPath lists the folders that are searched even if PATH lacks them.
func SystemPath() []string {
	if runtime.GOOS == "windows" {
		return nil
	}
	return []string{"/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin", "/usr/local/bin"}
}

func whichIn(name, path string) string {
	for _, dir := range append(filepath.SplitList(path), SystemPath()...) {
		if !filepath.IsAbs(dir) {
			continue // it would make the answer depend on the current folder
		}
		if found := executable(filepath.Join(dir, name)); found != "" {
			return found
		}
	}
	return ""
}

func executable(path string) string {
	found, err := exec.LookPath(path)
	if err != nil {
		return ""
	}
	return found
}
