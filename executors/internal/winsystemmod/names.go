//go:build windows

package winsystemmod

import (
	"context"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wincall"
	"pinch/internal/wininfo"
	"pinch/service"
)

const serverKey = `SYSTEM\CurrentControlSet\Services\LanmanServer\Parameters`

func computerName() string { return wininfo.ComputerName(windows.ComputerNamePhysicalDnsHostname) }

// getComputerName returns the host's name, without a domain.
func getComputerName(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str(computerName()), nil
}

// getPendingComputerName returns the name that the host will have after a reboot, or None if it keeps its name.
func getPendingComputerName(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	if next := wininfo.PendingName(); next != "" {
		return value.Str(next), nil
	}
	return value.None, nil
}

type nameArgs struct {
	Name string `salt:"name"`
}

// setComputerName renames the host from its next boot on, and returns the present and the pending name, or False.
func setComputerName(_ context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	if !worked(env, "set the computer's name", rename(a.Name)) {
		return value.False, nil
	}
	names := value.DictOf("Current", computerName())
	if next := wininfo.PendingName(); next != "" {
		names.Set("Pending", next)
	}
	return value.DictOf("Computer Name", names), nil
}

func rename(name string) error {
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return err
	}
	return wincall.Bool("kernel32.dll", "SetComputerNameExW", windows.ComputerNamePhysicalDnsHostname, wide)
}

type hostnameArgs struct {
	Name string `salt:"hostname"`
}

// setHostname renames the host from its next boot on, and its account if it is in a domain. It returns [0], as WMI does.
func setHostname(_ context.Context, _ *module.Env, a hostnameArgs) (value.Value, error) {
	_, inDomain, err := membership()
	if err == nil && inDomain {
		err = wincall.Net("NetRenameMachineInDomain", nil, a.Name, nil, nil, setupAccountCreate)
	}
	if err == nil {
		err = rename(a.Name)
	}
	if err != nil {
		return nil, module.Errorf("Failed to set the hostname: %v", err)
	}
	return value.ListOf(0), nil
}

// getComputerDesc returns the host's description.
func getComputerDesc(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str(wininfo.Text(serverKey, "srvcomment")), nil
}

type descArgs struct {
	Description *string `salt:"desc,default=None"`
}

// setComputerDesc sets the host's description and returns it, or False.
func setComputerDesc(_ context.Context, env *module.Env, a descArgs) (value.Value, error) {
	if a.Description == nil || !worked(env, "set the computer's description", describe(*a.Description)) {
		return value.False, nil
	}
	return value.DictOf("Computer Description", wininfo.Text(serverKey, "srvcomment")), nil
}

// describe tells the Server service, which announces the description, and stores it for that service's next start.
func describe(description string) error {
	wide, err := windows.UTF16PtrFromString(description)
	if err != nil {
		return err
	}
	if running, _ := (service.Windows{}).Running("LanmanServer"); running {
		const commentOnly = 1005
		if err := wincall.Net("NetServerSetInfo", nil, commentOnly, &wide, nil); err != nil {
			return err
		}
	}
	key, _, err := registry.CreateKey(registry.LOCAL_MACHINE, serverKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return key.SetStringValue("srvcomment", description)
}
