//go:build hosts

// Command standin plays the other programs of the Windows tests: Salt's service wrapper, a Pinch that never signs in,
// a service to watch, an installer, and a job's commands.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
	"golang.org/x/sys/windows/svc"
)

func main() {
	if err := play(append(os.Args[1:], "service")); err != nil {
		log.Fatal(err)
	}
}

func play(args []string) error {
	switch args[0] {
	case "version":
		fmt.Println("pinch 0.9.0")
	case "orphan": // leaves a child behind whose parent is gone, and which holds the output open
		child := exec.Command(os.Args[0], "wait", args[1])
		child.Stdout = os.Stdout
		return child.Start()
	case "wait":
		return waitAt(args[1])
	case "alive":
		pid, _ := strconv.Atoi(args[1])
		fmt.Println(alive(pid))
	case "/S":
		return registerPackage()
	default:
		return svc.Run("standin", idleService{})
	}
	return nil
}

// waitAt writes its pid to a file, and ends when that is removed.
func waitAt(path string) error {
	err := os.WriteFile(path, []byte(strconv.Itoa(os.Getpid())), 0o666)
	for err == nil {
		time.Sleep(100 * time.Millisecond)
		_, err = os.Stat(path)
	}
	if os.IsNotExist(err) {
		fmt.Println("released")
		return nil
	}
	return err
}

func alive(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	event, _ := windows.WaitForSingleObject(process, 0)
	return event != windows.WAIT_OBJECT_0
}

func registerPackage() error {
	key, _, err := registry.CreateKey(registry.LOCAL_MACHINE, `SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall\standin`, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return errors.Join(key.SetStringValue("DisplayName", "Stand-in"), key.SetStringValue("DisplayVersion", "1.0"),
		key.SetStringValue("UninstallString", os.Args[0]))
}

type idleService struct{}

func (idleService) Execute(_ []string, requests <-chan svc.ChangeRequest, report chan<- svc.Status) (bool, uint32) {
	report <- svc.Status{State: svc.Running, Accepts: svc.AcceptStop}
	for request := range requests {
		if request.Cmd == svc.Stop {
			break
		}
	}
	return false, 0
}
