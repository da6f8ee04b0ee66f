package host

import (
	"errors"

	"golang.org/x/sys/windows"
)

// copySecurity gives a file the owner, group and ACL of another. Usually it has inherited the very same.
func copySecurity(from, to string) error {
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.GROUP_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	wanted, err := windows.GetNamedSecurityInfo(LongPath(from), windows.SE_FILE_OBJECT, parts)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, windows.ERROR_INVALID_FUNCTION) || (err == nil && wanted == nil) {
		return nil // the file system has no ACLs
	} else if err != nil {
		return err
	}
	if present, err := windows.GetNamedSecurityInfo(LongPath(to), windows.SE_FILE_OBJECT, parts); err == nil && present != nil && present.String() == wanted.String() {
		return nil
	}
	err = applySecurity(to, wanted)
	if !errors.Is(err, windows.ERROR_INVALID_OWNER) {
		return err
	}
	if WithPrivileges([]string{"SeRestorePrivilege"}, func() error { return applySecurity(to, wanted) }) == nil {
		return nil
	}
	// Only an administrator may give a file away.
	return applyDACL(to, wanted, 0, nil, nil)
}

// applySecurity sets the parts that a descriptor has. What inherits from a folder follows.
func applySecurity(path string, descriptor *windows.SECURITY_DESCRIPTOR) error {
	var parts windows.SECURITY_INFORMATION
	owner, _, _ := descriptor.Owner()
	if owner != nil {
		parts |= windows.OWNER_SECURITY_INFORMATION
	}
	group, _, _ := descriptor.Group()
	if group != nil {
		parts |= windows.GROUP_SECURITY_INFORMATION
	}
	return applyDACL(path, descriptor, parts, owner, group)
}

func applyDACL(path string, descriptor *windows.SECURITY_DESCRIPTOR, parts windows.SECURITY_INFORMATION, owner, group *windows.SID) error {
	dacl, _, _ := descriptor.DACL()
	switch control, _, err := descriptor.Control(); {
	case err != nil:
		return err
	case control&windows.SE_DACL_PRESENT == 0:
	case control&windows.SE_DACL_PROTECTED != 0:
		parts |= windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	default:
		parts |= windows.DACL_SECURITY_INFORMATION | windows.UNPROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(LongPath(path), windows.SE_FILE_OBJECT, parts, owner, group, dacl, nil)
}
