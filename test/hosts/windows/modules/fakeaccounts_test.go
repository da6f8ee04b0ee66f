//go:build windows && hosts

package modules_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"pinch/internal/winaccount"
	"pinch/internal/wincall"
	"pinch/internal/wininfo"
)

// useAccounts leaves a real host its own accounts, and gives Wine some in memory.
func useAccounts(t *testing.T) {
	if real := winaccount.System; underWine() {
		winaccount.System = &fakeAccounts{users: map[string]*fakeUser{}, groups: map[string]*winaccount.Group{}}
		t.Cleanup(func() { winaccount.System = real })
	}
}

func hostPrefix() string { return wininfo.ComputerName(windows.ComputerNameNetBIOS) + `\` }

// fakeAccounts has its names in small letters as keys, and SIDs as the members of its groups.
type fakeAccounts struct {
	users  map[string]*fakeUser
	groups map[string]*winaccount.Group
	lastID int
}

type fakeUser struct {
	winaccount.User
	password string
}

func (f *fakeAccounts) user(account string) *fakeUser {
	for name, u := range f.users {
		if winaccount.Among(account, []string{name, `.\` + name, hostPrefix() + name, u.SID}) {
			return u
		}
	}
	return nil
}

func (f *fakeAccounts) Users() (names []string, _ error) {
	for _, u := range f.users {
		names = append(names, u.Name)
	}
	return names, nil
}

func (f *fakeAccounts) User(name string) (winaccount.User, error) {
	u := f.user(name)
	if u == nil {
		return winaccount.User{}, winaccount.ErrNoUser
	}
	found := u.User
	for _, key := range slices.Sorted(maps.Keys(f.groups)) {
		if slices.Contains(f.groups[key].Members, u.SID) {
			found.Groups = append(found.Groups, f.groups[key].Name)
		}
	}
	return found, nil
}

func (f *fakeAccounts) AddUser(name, password string) error {
	if f.user(name) != nil {
		return wincall.NetStatus(2224)
	}
	f.lastID++
	f.users[strings.ToLower(name)] = &fakeUser{winaccount.User{Name: name, SID: fmt.Sprint("S-1-5-21-0-0-0-", f.lastID)}, password}
	return nil
}

func (f *fakeAccounts) UpdateUser(name, password string, change func(*winaccount.Settings)) error {
	u := f.user(name)
	if u == nil {
		return winaccount.ErrNoUser
	}
	u.password = cmp.Or(password, u.password)
	change(&u.Settings)
	return nil
}

func (f *fakeAccounts) RenameUser(name, newName string) error {
	u := f.user(name)
	u.Name, f.users[strings.ToLower(newName)] = newName, u
	return f.DeleteUser(name)
}

func (f *fakeAccounts) DeleteUser(name string) error {
	delete(f.users, strings.ToLower(name))
	return nil
}

func (f *fakeAccounts) LogOn(name, password string) error {
	switch u := f.user(name); {
	case u == nil || u.password != password:
		return windows.ERROR_LOGON_FAILURE
	case u.Disabled:
		return windows.ERROR_ACCOUNT_DISABLED
	}
	return nil
}

func (f *fakeAccounts) Groups() (names []string, _ error) {
	for _, g := range f.groups {
		names = append(names, g.Name)
	}
	return names, nil
}

func (f *fakeAccounts) Group(name string) (winaccount.Group, error) {
	g := f.groups[strings.ToLower(name)]
	if g == nil {
		return winaccount.Group{}, winaccount.ErrNoGroup
	}
	found := winaccount.Group{Name: g.Name}
	for _, sid := range g.Members {
		found.Members = append(found.Members, f.Qualify(sid))
	}
	return found, nil
}

func (f *fakeAccounts) AddGroup(name string) error {
	if f.groups[strings.ToLower(name)] != nil {
		return windows.ERROR_ALIAS_EXISTS
	}
	f.groups[strings.ToLower(name)] = &winaccount.Group{Name: name}
	return nil
}

func (f *fakeAccounts) DeleteGroup(name string) error {
	_, err := f.Group(name)
	delete(f.groups, strings.ToLower(name))
	return err
}

func (f *fakeAccounts) SetMember(group, account string, isMember bool) error {
	switch g, u := f.groups[strings.ToLower(group)], f.user(account); {
	case g == nil || u == nil:
		return windows.ERROR_NO_SUCH_MEMBER
	case slices.Contains(g.Members, u.SID) == isMember:
		return windows.ERROR_MEMBER_IN_ALIAS
	case isMember:
		g.Members = append(g.Members, u.SID)
	default:
		g.Members = slices.DeleteFunc(g.Members, func(sid string) bool { return sid == u.SID })
	}
	return nil
}

func (f *fakeAccounts) Qualify(account string) string {
	if u := f.user(account); u != nil {
		account = u.Name
	} else if strings.Contains(account, `\`) {
		return account
	}
	return hostPrefix() + account
}
