//go:build windows

package wininfo

import (
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const (
	// WitnessKey and WitnessName are where a job notes that an installer has asked for a reboot. The key is volatile.
	WitnessKey  = `SYSTEM\CurrentControlSet\Services\salt-minion\Volatile-Data`
	WitnessName = "Reboot required"

	currentVersion = `SOFTWARE\Microsoft\Windows\CurrentVersion`
	autoUpdate     = currentVersion + `\WindowsUpdate\Auto Update`
)

// RebootReasons says which changes wait for a reboot.
type RebootReasons struct {
	ComponentServicing, Rename, DVD, FileRename, DomainJoin, ServerManager, Update, WindowsUpdate, Witnessed, UpdateExe bool
}

// Any reports whether there is a reason.
func (r RebootReasons) Any() bool { return r != RebootReasons{} }

// PendingReboot looks at the places where Windows notes that it needs a reboot.
func PendingReboot() RebootReasons {
	const sessionManager = `SYSTEM\CurrentControlSet\Control\Session Manager`
	renames := func(name string) bool { return len(setting(sessionManager, name, registry.Key.GetStringsValue)) > 0 }
	return RebootReasons{
		ComponentServicing: hasSubkey(currentVersion+`\Component Based Servicing`, "RebootPending", "RebootInProgress", "PackagesPending"),
		Rename:             PendingName() != "",
		DVD:                hasValue(currentVersion+`\RunOnce`, "DVDRebootSignal"),
		FileRename:         renames("PendingFileRenameOperations") || renames("PendingFileRenameOperations2"),
		DomainJoin:         hasSubkey(`SYSTEM\CurrentControlSet\Services\Netlogon`, "AvoidSpnSet", "JoinDomain"),
		ServerManager:      Number(`SOFTWARE\Microsoft\ServerManager`, "CurrentRebootAttempts") > 0,
		Update:             hasSubkey(autoUpdate, "RebootRequired", "PostRebootReporting"),
		WindowsUpdate:      hasSubkey(autoUpdate, "RebootRequired"),
		Witnessed:          Number(WitnessKey, WitnessName) == 1,
		UpdateExe:          Number(`SOFTWARE\Microsoft\Updates`, "UpdateExeVolatile") != 0,
	}
}

// PendingName returns the name that the host will have after a reboot, or "" if that is its present one.
func PendingName() string {
	next := Text(`SYSTEM\CurrentControlSet\Services\Tcpip\Parameters`, "NV Hostname")
	if strings.EqualFold(next, ComputerName(windows.ComputerNamePhysicalDnsHostname)) {
		return ""
	}
	return next
}

func hasSubkey(path string, names ...string) bool {
	for _, name := range names {
		if key, err := registry.OpenKey(registry.LOCAL_MACHINE, path+`\`+name, registry.QUERY_VALUE|registry.WOW64_64KEY); err == nil {
			key.Close()
			return true
		}
	}
	return false
}

func hasValue(path, name string) bool {
	return setting(path, name, func(key registry.Key, name string) (bool, uint32, error) {
		_, kind, err := key.GetValue(name, nil)
		return err == nil, kind, err
	})
}
