package host

import (
	"fmt"
	"strings"

	"golang.org/x/sys/windows"
)

// ServiceName is that of the minion's service, Pinch's and Salt's alike.
const ServiceName = "salt-minion"

const (
	sidSystem           = "S-1-5-18"
	sidLocalService     = "S-1-5-19"
	sidNetworkService   = "S-1-5-20"
	sidAdministrators   = "S-1-5-32-544"
	sidOwnerRights      = "S-1-3-4"
	sidTrustedInstaller = "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"
)

// IsAdministrator reports whether this process has an administrator's rights now, as SYSTEM and an elevated user do.
func IsAdministrator() bool {
	administrators, err := windows.CreateWellKnownSid(windows.WinBuiltinAdministratorsSid)
	if err != nil {
		return false
	}
	member, _ := windows.Token(0).IsMember(administrators)
	return member
}

func ownSID() (string, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return "", err
	}
	return user.User.Sid.String(), nil
}

// serviceSID returns the account of the minion's service, or "" if that is SYSTEM or there is no service.
func serviceSID() (string, error) {
	return sidOfServiceAccount(RegistryText(`SYSTEM\CurrentControlSet\Services\`+ServiceName, "ObjectName"))
}

// sidOfServiceAccount knows the service manager's own names for the built-in accounts, which hold in every language.
func sidOfServiceAccount(account string) (string, error) {
	name := strings.TrimPrefix(account, `.\`)
	switch strings.TrimPrefix(strings.ToLower(name), `nt authority\`) {
	case "", "localsystem", "system":
		return "", nil
	case "localservice":
		return sidLocalService, nil
	case "networkservice":
		return sidNetworkService, nil
	}
	sid, _, _, err := windows.LookupSID("", name)
	if err != nil {
		return "", fmt.Errorf("cannot look up %s, the account of the service %s: %w", account, ServiceName, err)
	}
	return sid.String(), nil
}
