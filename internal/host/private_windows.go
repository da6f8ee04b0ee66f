package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	sidSystem           = "S-1-5-18"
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

// privateSDDL gives full control to SYSTEM and the administrators, and to a user if one is named. It takes nothing from
// the parent (P), and passes down to all files and folders (OICI).
func privateSDDL(user string) string {
	const dacl = "D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"
	if user == "" {
		return "O:BA" + dacl
	}
	return dacl + "(A;OICI;FA;;;" + user + ")"
}

// privateDescriptor names our own user only if it would otherwise be shut out.
func privateDescriptor() (descriptor *windows.SECURITY_DESCRIPTOR, err error) {
	var user string
	if !IsAdministrator() {
		if user, err = ownSID(); err != nil {
			return nil, err
		}
	}
	return windows.SecurityDescriptorFromString(privateSDDL(user))
}

// PrivateAttributes is for a new folder, pipe or job object that is closed to other users than SYSTEM and the administrators.
func PrivateAttributes() (*windows.SecurityAttributes, error) {
	descriptor, err := privateDescriptor()
	return &windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: descriptor}, err
}

func makePrivate(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	attributes, err := PrivateAttributes()
	if err != nil {
		return err
	}
	if err := windows.CreateDirectory(name, attributes); err != nil {
		if info, statErr := os.Stat(dir); statErr != nil || !info.IsDir() {
			return &fs.PathError{Op: "mkdir", Path: dir, Err: err}
		}
	}
	return nil
}

// ClaimDir is MakePrivateDir that also closes a folder that is there already. It needs an administrator.
//
// Any user may make folders in ProgramData and in C:\, and so could have planted a config or a module that would run as
// SYSTEM. A folder that was open is therefore refused if anything in it belongs to another user.
func ClaimDir(dir string) error {
	if filepath.Dir(dir) == dir {
		return fmt.Errorf("%s is a whole drive, which cannot be closed to other users", dir)
	}
	if err := MakePrivateDir(dir); err != nil {
		return err
	}
	present, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return &fs.PathError{Op: "read the ACL of", Path: dir, Err: err}
	}
	if isPrivate(present) {
		return nil
	}
	if err := checkOwners(dir); err != nil {
		return err
	}
	wanted, err := privateDescriptor()
	if err == nil {
		err = applySecurity(dir, wanted)
	}
	if err != nil {
		return &fs.PathError{Op: "set the ACL of", Path: dir, Err: err}
	}
	return nil
}

// isPrivate also accepts what Salt sets, which adds the rights of each file's owner.
func isPrivate(descriptor *windows.SECURITY_DESCRIPTOR) bool {
	trusted := []string{sidSystem, sidAdministrators, sidOwnerRights}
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
			if !slices.Contains(trusted, (*windows.SID)(unsafe.Pointer(&ace.SidStart)).String()) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func checkOwners(dir string) error {
	self, err := ownSID()
	if err != nil {
		return err
	}
	trusted := []string{sidSystem, sidAdministrators, sidTrustedInstaller, self}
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
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return nil, &fs.PathError{Op: "read the owner of", Path: path, Err: err}
	}
	if descriptor == nil {
		return nil, nil
	}
	owner, _, err := descriptor.Owner()
	return owner, err
}
