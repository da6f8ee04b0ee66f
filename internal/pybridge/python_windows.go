package pybridge

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"pinch/internal/host"
)

// onedirPython is the interpreter in Salt's own packages.
func onedirPython() string {
	dir := cmp.Or(host.RegistryText(`SOFTWARE\Salt Project\Salt`, "install_dir"), filepath.Join(os.Getenv("ProgramFiles"), "Salt Project", "Salt"))
	return filepath.Join(dir, "Scripts", "python.exe")
}

// hostPython looks on PATH, then among the Pythons that are installed for all users, and then in Salt's folder.
func hostPython() string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// What Windows itself puts in WindowsApps only opens the Store.
		if filepath.IsAbs(dir) && !strings.EqualFold(filepath.Base(dir), "WindowsApps") {
			if python := host.Which(filepath.Join(dir, "python.exe")); python != "" {
				return python
			}
		}
	}
	return cmp.Or(registeredPython(), host.Which(onedirPython()), "python.exe")
}

// registeredPython returns the newest Python 3 that has registered itself as PEP 514 says, or "".
func registeredPython() string {
	const company = `SOFTWARE\Python\PythonCore`
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, company, registry.ENUMERATE_SUB_KEYS)
	if err != nil {
		return ""
	}
	defer key.Close()
	tags, _ := key.ReadSubKeyNames(0)
	minor := func(tag string) (number int) {
		_, _ = fmt.Sscanf(tag, "3.%d", &number) // any other counts as 0
		return number
	}
	slices.SortFunc(tags, func(a, b string) int { return minor(b) - minor(a) })
	for _, tag := range tags {
		if path := host.RegistryText(company+`\`+tag+`\InstallPath`, "ExecutablePath"); minor(tag) > 0 && path != "" && host.Which(path) != "" {
			return path
		}
	}
	return ""
}

// childAttributes keeps Windows from opening a console window for the child of a worker, which has none.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
