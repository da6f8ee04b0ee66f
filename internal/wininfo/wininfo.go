//go:build windows

// Package wininfo reads facts about a Windows host from the registry and system calls. Salt asks WMI for them, which
// takes seconds, and minutes on a host that is starting.
package wininfo

import (
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// VersionKey is where Windows describes itself.
const VersionKey = `SOFTWARE\Microsoft\Windows NT\CurrentVersion`

// Kernel32 finds a function of kernel32.dll that package windows lacks.
func Kernel32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

// setting reads a value under HKEY_LOCAL_MACHINE, and gives the zero value if there is none of that type.
func setting[T any](path, name string, get func(registry.Key, string) (T, uint32, error)) (data T) {
	if key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.QUERY_VALUE|registry.WOW64_64KEY); err == nil {
		defer key.Close()
		data, _, _ = get(key, name)
	}
	return data
}

// Text returns a text under HKEY_LOCAL_MACHINE, or "".
func Text(path, name string) string { return setting(path, name, registry.Key.GetStringValue) }

// Number returns a number under HKEY_LOCAL_MACHINE, or 0.
func Number(path, name string) uint64 { return setting(path, name, registry.Key.GetIntegerValue) }

// Release describes the operating system.
type Release struct {
	Caption     string // "Microsoft Windows Server 2022 Standard"
	Version     string // "10.0.20348"
	ProductType int    // 1 for a workstation, 2 for a domain controller and 3 for another server
	ServicePack int
}

// OS returns the running release.
func OS() Release {
	const firstBuildOf11 = 22000
	info, product := windows.RtlGetVersion(), strings.TrimSpace(Text(VersionKey, "ProductName"))
	if info.BuildNumber >= firstBuildOf11 {
		product = strings.Replace(product, "Windows 10", "Windows 11", 1) // the registry was never updated
	}
	return Release{
		Caption:     "Microsoft " + strings.TrimPrefix(product, "Microsoft "),
		Version:     fmt.Sprintf("%d.%d.%d", info.MajorVersion, info.MinorVersion, info.BuildNumber),
		ProductType: int(info.ProductType),
		ServicePack: int(info.ServicePackMajor),
	}
}

// ComputerName returns one of the host's names, such as windows.ComputerNamePhysicalDnsHostname, or "".
func ComputerName(kind uint32) string {
	buffer := make([]uint16, 512)
	size := uint32(len(buffer))
	if windows.GetComputerNameEx(kind, &buffer[0], &size) != nil {
		return ""
	}
	return windows.UTF16ToString(buffer)
}

// Membership returns the NetBIOS name of the host's domain or workgroup, and which it is: "Domain", "Workgroup",
// "Unjoined" or "Unknown". It asks the Workstation service, and so may wait while the host starts.
func Membership() (name, kind string, err error) {
	var wide *uint16
	var status uint32
	if err := windows.NetGetJoinInformation(nil, &wide, &status); err != nil {
		return "", "", err
	}
	defer windows.NetApiBufferFree((*byte)(unsafe.Pointer(wide))) //nolint:errcheck // the buffer is the system's own
	return windows.UTF16PtrToString(wide), []string{"Unknown", "Unjoined", "Workgroup", "Domain"}[status%4], nil
}

// Account returns the name of this process's user without its domain, and as DOMAIN\name.
func Account() (name, qualified string, err error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return "", "", err
	}
	buffer := make([]uint16, 512)
	size := uint32(len(buffer))
	if err := windows.GetUserNameEx(windows.NameSamCompatible, &buffer[0], &size); err != nil {
		return "", "", err
	}
	qualified = windows.UTF16ToString(buffer)
	if user.User.Sid.IsWellKnown(windows.WinLocalSystemSid) { // whose qualified name is the computer's
		return "SYSTEM", qualified, nil
	}
	return qualified[strings.LastIndex(qualified, `\`)+1:], qualified, nil
}
