//go:build windows && hosts

package modules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
	"golang.org/x/sys/windows/svc"
)

const uninstallKey = `Software\Microsoft\Windows\CurrentVersion\Uninstall\`

// TestMain lets this program stand in for Chocolatey, by its name, and for a service or an installer, by its first argument.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "choco.exe" {
		os.Exit(standInChoco(os.Args[1:]))
	}
	switch args := append(os.Args[1:], ""); args[0] {
	case "service":
		exitOn(svc.Run("", standInService{log: args[1]}))
	case "setup":
		exitOn(register(args[1], args[2]))
		code, _ := strconv.Atoi(args[3])
		os.Exit(code)
	case "unsetup":
		exitOn(registry.DeleteKey(registry.LOCAL_MACHINE, uninstallKey+args[1]))
	case "linger":
		_, _ = os.Stdin.Read(make([]byte, 1))
	default:
		m.Run()
	}
}

func exitOn(err error) {
	if err != nil {
		fmt.Println(err)
		os.Exit(1603)
	}
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// standInService adds a mark to its log at each start, and gives up if it cannot.
type standInService struct{ log string }

func (s standInService) Execute(_ []string, requests <-chan svc.ChangeRequest, status chan<- svc.Status) (bool, uint32) {
	status <- svc.Status{State: svc.StartPending}
	log, err := os.OpenFile(s.log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return true, 7
	}
	_, _ = log.WriteString("+")
	log.Close()
	status <- svc.Status{State: svc.Running, Accepts: svc.AcceptStop}
	for (<-requests).Cmd != svc.Stop {
	}
	return false, 0
}

// register lists a program as an installer does, and keeps the command line for tests to look at.
func register(name, version string) error {
	key, _, err := registry.CreateKey(registry.LOCAL_MACHINE, uninstallKey+name, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	line := windows.UTF16PtrToString(windows.GetCommandLine())
	for field, text := range map[string]string{"DisplayName": name, "DisplayVersion": version, "UninstallString": "none", "Comments": line} {
		if err := key.SetStringValue(field, text); err != nil {
			return err
		}
	}
	return nil
}
