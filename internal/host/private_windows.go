package host

import (
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// privateSDDL gives full control to SYSTEM and the administrators, and to a user if one is named. It takes nothing from
// the parent (P), and passes down to all files and folders (OICI).
func privateSDDL(user string) string {
	const dacl = "D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"
	if user == "" {
		return dacl
	}
	return dacl + "(A;OICI;FA;;;" + user + ")"
}

// ownedByAdministrators begins a descriptor that only an administrator can apply.
const ownedByAdministrators = "O:BA"

// privateDescriptor names our own user only if it would otherwise be shut out.
func privateDescriptor() (*windows.SECURITY_DESCRIPTOR, error) {
	if IsAdministrator() {
		return windows.SecurityDescriptorFromString(ownedByAdministrators + privateSDDL(""))
	}
	user, err := ownSID()
	if err != nil {
		return nil, err
	}
	return windows.SecurityDescriptorFromString(privateSDDL(user))
}

// PrivateAttributes is for a new folder, pipe or job object that is closed to other users than SYSTEM and the administrators.
func PrivateAttributes() (*windows.SecurityAttributes, error) {
	descriptor, err := privateDescriptor()
	return &windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: descriptor}, err
}

// makePrivate lets a folder inherit from one that is claimed, so that the service's account can enter, now or later.
func makePrivate(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	name, err := windows.UTF16PtrFromString(LongPath(dir))
	if err != nil {
		return err
	}
	var attributes *windows.SecurityAttributes
	if !isClaimed(filepath.Dir(dir)) {
		if attributes, err = PrivateAttributes(); err != nil {
			return err
		}
	}
	if err := windows.CreateDirectory(name, attributes); err != nil {
		if info, statErr := os.Stat(dir); statErr != nil || !info.IsDir() {
			return &fs.PathError{Op: "mkdir", Path: dir, Err: err}
		}
	}
	return nil
}
