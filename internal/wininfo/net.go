//go:build windows

package wininfo

import (
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// NetStatus is a failure of one of netapi32's functions. The system has no texts for the codes that are theirs alone.
type NetStatus uint32

// NetError turns what such a function returns into an error, or nil.
func NetError(status uintptr) error {
	const first, last = 2100, 2999 // NERR_BASE and MAX_NERR
	switch code := uint32(status); {
	case code == 0:
		return nil
	case code < first || code > last:
		return windows.Errno(code)
	}
	return NetStatus(status)
}

func (s NetStatus) Error() string {
	if texts, err := windows.LoadLibraryEx("netmsg.dll", 0, windows.LOAD_LIBRARY_AS_DATAFILE|windows.LOAD_LIBRARY_SEARCH_SYSTEM32); err == nil {
		defer windows.FreeLibrary(texts) //nolint:errcheck // it was only read
		text := make([]uint16, 512)
		n, err := windows.FormatMessage(windows.FORMAT_MESSAGE_FROM_HMODULE|windows.FORMAT_MESSAGE_IGNORE_INSERTS, uintptr(texts), uint32(s), 0, text, nil)
		if err == nil {
			return strings.TrimSpace(windows.UTF16ToString(text[:n]))
		}
	}
	return fmt.Sprintf("error %d (see NET HELPMSG %[1]d)", uint32(s))
}

// DomainDNSName returns the full name of the host's domain, or "".
func DomainDNSName() string {
	_, name := primaryDomain()
	return name
}

// DomainRole returns what the host is to its domain, such as "Member Server", or "" if that cannot be told.
func DomainRole() string {
	role, _ := primaryDomain()
	return role
}

func primaryDomain() (role, dnsName string) {
	const basic = 1
	var info *struct { // DSROLE_PRIMARY_DOMAIN_INFO_BASIC
		role, flags       uint32
		flatName, dnsName *uint16
	}
	netapi := windows.NewLazySystemDLL("netapi32.dll")
	if status, _, _ := netapi.NewProc("DsRoleGetPrimaryDomainInformation").Call(0, basic, uintptr(unsafe.Pointer(&info))); NetError(status) != nil {
		return "", ""
	}
	defer netapi.NewProc("DsRoleFreeMemory").Call(uintptr(unsafe.Pointer(info))) //nolint:errcheck // it returns nothing
	roles := []string{"Standalone Workstation", "Member Workstation", "Standalone Server", "Member Server",
		"Backup Domain Controller", "Primary Domain Controller", ""}
	return roles[min(int(info.role), len(roles)-1)], windows.UTF16PtrToString(info.dnsName)
}
