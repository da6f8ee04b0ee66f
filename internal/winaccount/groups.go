//go:build windows

package winaccount

import (
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/winacl"
	"pinch/internal/wincall"
	"pinch/internal/wininfo"
)

func (netAPI) Groups() ([]string, error) {
	return list("NetLocalGroupEnum", windows.UTF16PtrToString, nil, 0)
}

func (netAPI) Group(name string) (Group, error) {
	if name == "" {
		return Group{}, ErrNoGroup
	}
	var info **uint16 // LOCALGROUP_INFO_1 begins with the name
	if err := wincall.Net("NetLocalGroupGetInfo", nil, name, 1, &info); err != nil {
		return Group{}, err
	}
	defer free(info)
	group := Group{Name: windows.UTF16PtrToString(*info)}
	if sid, err := winacl.Lookup(group.Name); err == nil {
		group.SID = sid.String()
	}
	var err error
	group.Members, err = list("NetLocalGroupGetMembers", qualifiedName, nil, name, 0)
	return group, err
}

// qualifiedName is the SID itself for an account that is gone, and has no domain for one such as Everyone.
func qualifiedName(sid *windows.SID) string {
	name, domain, _, err := sid.LookupAccount("")
	if err != nil || name == "" {
		return sid.String()
	}
	return strings.TrimPrefix(domain+`\`+name, `\`)
}

func (netAPI) Qualify(account string) string {
	host := wininfo.ComputerName(windows.ComputerNameNetBIOS) + `\`
	if local, ok := strings.CutPrefix(account, `.\`); ok {
		account = host + local
	}
	if sid, err := winacl.Lookup(account); err == nil {
		return qualifiedName(sid)
	} else if strings.ContainsAny(account, `\@`) {
		return account
	}
	return host + account
}

func (netAPI) AddGroup(name string) error {
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return err
	}
	return wincall.Net("NetLocalGroupAdd", nil, 0, &wide, nil)
}

func (netAPI) DeleteGroup(name string) error { return wincall.Net("NetLocalGroupDel", nil, name) }

func (netAPI) SetMember(group, account string, isMember bool) error {
	sid, err := winacl.Lookup(account)
	if err != nil {
		return err
	}
	function := "NetLocalGroupDelMembers"
	if isMember {
		function = "NetLocalGroupAddMembers"
	}
	return wincall.Net(function, nil, group, 0, &sid, 1)
}
