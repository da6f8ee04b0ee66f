//go:build windows

package winacl

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"pinch/internal/host"
	"pinch/internal/winreg"
)

// Object is a file, folder or registry key.
type Object struct {
	path string
	key  *winreg.Key
}

// File stands for a file or folder.
func File(path string) Object { return Object{path: path} }

// RegistryKey stands for a key.
func RegistryKey(key winreg.Key) Object { return Object{path: key.String(), key: &key} }

func (o Object) terms() vocabulary {
	if o.key != nil {
		return registryTerms()
	}
	return fileTerms()
}

// hasChildren reports whether entries of the object can be inherited.
func (o Object) hasChildren() bool {
	if o.key != nil {
		return true
	}
	info, err := os.Stat(o.path)
	return err == nil && info.IsDir()
}

// systemName is how the security functions know the object.
func (o Object) systemName() (string, windows.SE_OBJECT_TYPE) {
	if o.key == nil {
		return host.LongPath(o.path), windows.SE_FILE_OBJECT
	}
	hive := "MACHINE"
	switch root, _ := o.key.Root(); root {
	case registry.CURRENT_USER:
		hive = "CURRENT_USER"
	case registry.USERS:
		hive = "USERS"
	case registry.CLASSES_ROOT:
		hive = "CLASSES_ROOT"
	case registry.CURRENT_CONFIG:
		hive = `MACHINE\SYSTEM\CurrentControlSet\Hardware Profiles\Current`
	}
	name := strings.TrimRight(hive+`\`+o.key.Path, `\`)
	if o.key.View32 {
		return name, windows.SE_REGISTRY_WOW64_32KEY
	}
	return name, windows.SE_REGISTRY_KEY
}

func (o Object) descriptor(parts windows.SECURITY_INFORMATION) (*windows.SECURITY_DESCRIPTOR, error) {
	if o.key == nil {
		name, kind := o.systemName()
		return windows.GetNamedSecurityInfo(name, kind, parts)
	}
	handle, err := o.key.Open(windows.READ_CONTROL)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	return windows.GetSecurityInfo(windows.Handle(handle), windows.SE_REGISTRY_KEY, parts)
}

// lacksSecurity matches the error of a file system such as FAT.
func lacksSecurity(err error) bool {
	return errors.Is(err, windows.ERROR_INVALID_FUNCTION) || errors.Is(err, windows.ERROR_NOT_SUPPORTED)
}

// Owner returns the owner and the primary group. Where there is none, it is the null SID.
func (o Object) Owner() (owner, group *windows.SID, err error) {
	sd, err := o.descriptor(windows.OWNER_SECURITY_INFORMATION | windows.GROUP_SECURITY_INFORMATION)
	if err == nil {
		owner, _, _ = sd.Owner()
		group, _, _ = sd.Group()
	} else if !lacksSecurity(err) {
		return nil, nil, fmt.Errorf("Failed to get owner: %s: %w", o.path, err)
	}
	nobody, err := windows.CreateWellKnownSid(windows.WinNullSid)
	if owner == nil {
		owner = nobody
	}
	if group == nil {
		group = nobody
	}
	return owner, group, err
}

// SetOwner changes the owner and the primary group. Nil leaves one as it is.
func (o Object) SetOwner(owner, group *windows.SID) error {
	var parts windows.SECURITY_INFORMATION
	if owner != nil {
		parts |= windows.OWNER_SECURITY_INFORMATION
	}
	if group != nil {
		parts |= windows.GROUP_SECURITY_INFORMATION
	}
	name, kind := o.systemName()
	err := host.WithPrivileges([]string{"SeTakeOwnershipPrivilege", "SeRestorePrivilege"}, func() error {
		return windows.SetNamedSecurityInfo(name, kind, parts, owner, group, nil, nil)
	})
	if err != nil {
		return fmt.Errorf("Failed to set owner: %s: %w", o.path, err)
	}
	return nil
}

func (o Object) readList() (accessList, error) {
	sd, err := o.descriptor(windows.DACL_SECURITY_INFORMATION)
	if lacksSecurity(err) {
		return accessList{}, nil
	} else if err != nil {
		return accessList{}, fmt.Errorf("Failed to get permissions: %s: %w", o.path, err)
	}
	return listOf(sd)
}

func listOf(sd *windows.SECURITY_DESCRIPTOR) (l accessList, err error) {
	control, _, err := sd.Control()
	l.protected = control&windows.SE_DACL_PROTECTED != 0
	if acl, _, _ := sd.DACL(); acl != nil {
		l.entries, err = decodeEntries(acl)
	}
	return l, err
}

// writeList has Windows work out the inherited entries afresh, here and in all children.
func (o Object) writeList(l accessList) error {
	parts := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION | windows.UNPROTECTED_DACL_SECURITY_INFORMATION)
	if l.protected {
		parts = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	acl, err := l.encode()
	if err == nil {
		name, kind := o.systemName()
		err = windows.SetNamedSecurityInfo(name, kind, parts, nil, nil, acl, nil)
	}
	if err != nil {
		return fmt.Errorf("Failed to set permissions: %s: %w", o.path, err)
	}
	return nil
}
