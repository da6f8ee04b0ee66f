//go:build windows

package winacl

import (
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
)

// Lookup returns the SID of a user or group, which is given by name or as S-1-...
func Lookup(account string) (*windows.SID, error) {
	if strings.HasPrefix(account, "S-1-") {
		if sid, err := windows.StringToSid(account); err == nil {
			return sid, nil
		}
	}
	if account != "" {
		if sid, _, _, err := windows.LookupSID("", strings.TrimPrefix(account, `.\`)); err == nil {
			return sid, nil
		}
	}
	return nil, module.Errorf("Invalid user/group or sid: %s", account)
}

// Name returns an account's name without its domain, or the SID as text if it has none.
func Name(sid *windows.SID) string {
	name, _, _, err := sid.LookupAccount("")
	switch text := sid.String(); {
	case err != nil:
		return text
	case strings.HasPrefix(text, "S-1-5-80-"):
		return `NT Service\` + name
	}
	return name
}
