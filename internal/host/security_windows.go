package host

import (
	"errors"

	"golang.org/x/sys/windows"
)

// copySecurity gives a file the owner, group and ACL of another. Usually it has inherited the very same.
func copySecurity(from, to string) error {
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.GROUP_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	wanted, err := windows.GetNamedSecurityInfo(from, windows.SE_FILE_OBJECT, parts)
	if errors.Is(err, errors.ErrUnsupported) || (err == nil && wanted == nil) {
		return nil // the file system has no ACLs
	} else if err != nil {
		return err
	}
	if present, err := windows.GetNamedSecurityInfo(to, windows.SE_FILE_OBJECT, parts); err == nil && present != nil && present.String() == wanted.String() {
		return nil
	}
	err = applySecurity(to, wanted)
	if !errors.Is(err, windows.ERROR_INVALID_OWNER) {
		return err
	}
	if enableRestorePrivilege() == nil && applySecurity(to, wanted) == nil {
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
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts, owner, group, dacl, nil)
}

// enableRestorePrivilege lets this process name any account as a file's owner.
func enableRestorePrivilege() error {
	var token windows.Token
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_ADJUST_PRIVILEGES, &token); err != nil {
		return err
	}
	defer token.Close()
	privileges := windows.Tokenprivileges{PrivilegeCount: 1}
	privileges.Privileges[0].Attributes = windows.SE_PRIVILEGE_ENABLED
	if err := windows.LookupPrivilegeValue(nil, windows.StringToUTF16Ptr("SeRestorePrivilege"), &privileges.Privileges[0].Luid); err != nil {
		return err
	}
	return windows.AdjustTokenPrivileges(token, false, &privileges, 0, nil, nil)
}
