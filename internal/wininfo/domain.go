//go:build windows

package wininfo

import (
	"golang.org/x/sys/windows"

	"pinch/internal/wincall"
)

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
	if wincall.Net("DsRoleGetPrimaryDomainInformation", nil, basic, &info) != nil {
		return "", ""
	}
	defer wincall.Net("DsRoleFreeMemory", info) //nolint:errcheck // it returns nothing
	roles := []string{"Standalone Workstation", "Member Workstation", "Standalone Server", "Member Server",
		"Backup Domain Controller", "Primary Domain Controller", ""}
	return roles[min(int(info.role), len(roles)-1)], windows.UTF16PtrToString(info.dnsName)
}
