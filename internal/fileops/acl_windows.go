package fileops

import (
	"golang.org/x/sys/windows"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winacl"
)

const errOtherDevice = windows.ERROR_NOT_SAME_DEVICE

func accountExists(account value.Value) bool {
	_, err := winacl.Lookup(value.String(account))
	return err == nil
}

// OwnAccount names the user of this process on Windows.
func OwnAccount() value.Value {
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return value.None
	}
	name := winacl.Name(self.User.Sid)
	if found, err := winacl.Lookup(name); err != nil || !found.Equals(self.User.Sid) {
		name = self.User.Sid.String() // a local account has the same name
	}
	return value.Str(name)
}

// wanted takes the user as the owner, unless there is a win_owner.
func (p Perms) wanted() (winacl.Wanted, error) {
	w := winacl.Wanted{Owner: p.ACL.WinOwner, Inheritance: p.ACL.Inheritance, Reset: p.ACL.Reset}
	if w.Owner == "" && Given(p.User) {
		w.Owner = value.String(p.User)
	}
	w.Grant, _ = p.ACL.Grant.(*value.Dict)
	w.Deny, _ = p.ACL.Deny.(*value.Dict)
	if w.Grant == nil && value.Truth(p.ACL.Grant) || w.Deny == nil && value.Truth(p.ACL.Deny) {
		return w, module.Invalidf("win_perms and win_deny_perms must be dictionaries of accounts")
	}
	return w, nil
}

// CheckACL finds the mistakes in the ACL, which only Windows reads.
func (p Perms) CheckACL() error {
	w, err := p.wanted()
	if err != nil {
		return err
	}
	return w.Validate()
}

// secure is Enforce on Windows.
func (p Perms) secure(path string, test bool) (*value.Dict, error) {
	w, err := p.wanted()
	if err == nil && p.FollowSymlinks {
		path, err = host.FollowLinks(path)
	}
	if err != nil || w == (winacl.Wanted{}) {
		return value.NewDict(), err
	}
	return winacl.File(path).Converge(w, test)
}
