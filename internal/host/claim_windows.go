package host

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ClaimDir is MakePrivateDir that also closes a folder that is there already, and that admits the account of the
// minion's service. It needs an administrator.
//
// Any user may make folders in ProgramData and in C:\, and so could have planted a config or a module that would run as
// SYSTEM. A folder that was open is therefore refused if anything in it belongs to another user.
func ClaimDir(dir string) error {
	if dir = filepath.Clean(dir); filepath.Dir(dir) == dir {
		return fmt.Errorf("%s is a whole drive, which cannot be closed to other users", dir)
	}
	service, err := serviceSID()
	if err != nil {
		return err
	}
	if err := MakePrivateDir(dir); err != nil {
		return err
	}
	present, err := readSecurity(dir)
	if err != nil || isPrivate(present, service) {
		return err
	}
	if err := checkOwners(dir, append(invited(present), service)); err != nil {
		return err
	}
	return closeToOthers(dir, service)
}

// isClaimed reports whether a folder is as ClaimDir leaves it.
func isClaimed(dir string) bool {
	service, err := serviceSID()
	present, readErr := readSecurity(dir)
	return err == nil && readErr == nil && isPrivate(present, service)
}

// ClaimFile closes a file to other users, if it is there. A private folder does not: a file that was moved into it keeps
// its own ACL, and Windows lets anyone reach it by its full path.
func ClaimFile(path string) error {
	service, err := serviceSID()
	if err != nil {
		return err
	}
	switch present, err := readSecurity(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || isPrivate(present, service):
		return err
	}
	return closeToOthers(path, service)
}

func readSecurity(path string) (*windows.SECURITY_DESCRIPTOR, error) {
	descriptor, err := windows.GetNamedSecurityInfo(LongPath(path), windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err == nil && descriptor == nil {
		err = windows.ERROR_NO_SECURITY_ON_OBJECT
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read the ACL of", Path: path, Err: err}
	}
	return descriptor, nil
}

func closeToOthers(path, service string) error {
	wanted, err := windows.SecurityDescriptorFromString(ownedByAdministrators + privateSDDL(service))
	if err == nil {
		err = applySecurity(path, wanted)
	}
	if err != nil {
		return &fs.PathError{Op: "set the ACL of", Path: path, Err: err}
	}
	return nil
}

// invited returns the accounts that an administrator has let into a folder of the system's. Explorer does that for an
// administrator who opens it, and what they then save there belongs to their own account.
func invited(descriptor *windows.SECURITY_DESCRIPTOR) (sids []string) {
	owner, _, _ := descriptor.Owner()
	dacl, _, _ := descriptor.DACL()
	if owner == nil || dacl == nil || !slices.Contains([]string{sidSystem, sidAdministrators}, owner.String()) {
		return nil
	}
	for i := range uint32(dacl.AceCount) {
		var ace *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(dacl, i, &ace) == nil && ace.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE &&
			ace.Header.AceFlags&windows.INHERITED_ACE == 0 && ace.Mask&windows.WRITE_DAC != 0 {
			sids = append(sids, trusteeOf(ace))
		}
	}
	return sids
}

// isPrivate reports whether a descriptor admits the service's account, if one is named, and otherwise only SYSTEM and the
// administrators. It also accepts what Salt sets, which adds the rights of each file's owner.
func isPrivate(descriptor *windows.SECURITY_DESCRIPTOR, service string) bool {
	trusted, admitted := []string{sidSystem, sidAdministrators, sidOwnerRights, service}, service == ""
	owner, _, _ := descriptor.Owner()
	dacl, _, _ := descriptor.DACL()
	if owner == nil || dacl == nil || !slices.Contains(trusted, owner.String()) {
		return false
	}
	for i := range uint32(dacl.AceCount) {
		var ace *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(dacl, i, &ace) != nil {
			return false
		}
		switch ace.Header.AceType {
		case windows.ACCESS_DENIED_ACE_TYPE:
		case windows.ACCESS_ALLOWED_ACE_TYPE:
			if !slices.Contains(trusted, trusteeOf(ace)) {
				return false
			}
			admitted = admitted || trusteeOf(ace) == service && ace.Mask&windows.WRITE_DAC != 0
		default:
			return false
		}
	}
	return admitted
}

func trusteeOf(ace *windows.ACCESS_ALLOWED_ACE) string {
	return (*windows.SID)(unsafe.Pointer(&ace.SidStart)).String()
}

func trustedOwners() ([]string, error) {
	self, err := ownSID()
	return []string{sidSystem, sidAdministrators, sidTrustedInstaller, self}, err
}

// CheckOwner fails if a file or folder belongs to another user, who could have put anything there.
func CheckOwner(path string) error {
	trusted, err := trustedOwners()
	if err != nil {
		return err
	}
	owner, err := ownerSID(path)
	if err != nil || owner == nil || slices.Contains(trusted, owner.String()) {
		return err
	}
	return fmt.Errorf(`%s belongs to the user %s. Check what is there, then run: takeown /A /F "%[1]s" && icacls "%[1]s" /reset`, path, owner)
}

func checkOwners(dir string, accepted []string) error {
	trusted, err := trustedOwners()
	if err != nil {
		return err
	}
	trusted = append(trusted, accepted...)
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		var owner *windows.SID
		if err == nil {
			owner, err = ownerSID(path)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, windows.ERROR_DELETE_PENDING), errors.Is(err, windows.ERROR_SHARING_VIOLATION):
			return nil // a running job is writing it
		case err != nil || owner == nil || slices.Contains(trusted, owner.String()):
			return err
		}
		return fmt.Errorf(`%s belongs to %s, and other users could write in %s. Check what is there, then run: takeown /A /R /F "%s"`, path, owner, dir, dir)
	})
}

// ownerSID returns nil on a file system that has no owners.
func ownerSID(path string) (*windows.SID, error) {
	descriptor, err := windows.GetNamedSecurityInfo(LongPath(path), windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return nil, &fs.PathError{Op: "read the owner of", Path: path, Err: err}
	}
	if descriptor == nil {
		return nil, nil
	}
	owner, _, err := descriptor.Owner()
	return owner, err
}
