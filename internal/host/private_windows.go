package host

import (
	"io/fs"
	"os"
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
