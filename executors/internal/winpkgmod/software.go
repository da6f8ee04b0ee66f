//go:build windows

package winpkgmod

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/windows/registry"
)

// unknownVersion stands in where software registers no version.
const unknownVersion = "Not Found"

const (
	uninstallKey = `Software\Microsoft\Windows\CurrentVersion\Uninstall`
	productsKey  = `Software\Classes\Installer\Products`
	userDataKey  = `Software\Microsoft\Windows\CurrentVersion\Installer\UserData`
)

// software is an entry of "Programs and Features".
type software struct{ displayName, version string }

// filter says which of the entries that Windows hides are wanted.
type filter struct{ components, updates bool }

// registered lists the software of the machine, 64-bit and 32-bit, and that of the users who are signed in.
// What cannot be read is left out: installers add and remove keys at any time.
func registered(f filter) []software {
	var all []software
	take := func(entry registry.Key) {
		if s, ok := f.read(entry); ok {
			all = append(all, s)
		}
	}
	takeUninstallable := func(root registry.Key, path string, view uint32) {
		for _, name := range subkeys(root, path, view) {
			visit(root, path+`\`+name, view, func(entry registry.Key) {
				if f.lists(entry, name) {
					take(entry)
				}
			})
		}
	}
	takeUninstallable(registry.LOCAL_MACHINE, uninstallKey, registry.WOW64_64KEY)
	takeUninstallable(registry.LOCAL_MACHINE, uninstallKey, registry.WOW64_32KEY)
	for _, user := range subkeys(registry.USERS, "", registry.WOW64_64KEY) {
		takeUninstallable(registry.USERS, user+`\`+uninstallKey, registry.WOW64_64KEY)
		for _, product := range subkeys(registry.USERS, user+`\Software\Microsoft\Installer\Products`, registry.WOW64_64KEY) {
			visit(registry.LOCAL_MACHINE, userDataKey+`\`+user+`\Products\`+product+`\InstallProperties`, registry.WOW64_64KEY, take)
		}
	}
	return all
}

// lists reports whether an entry under Uninstall is a program of its own, and no leftover or patch.
func (f filter) lists(entry registry.Key, keyName string) bool {
	releaseType, _, _ := entry.GetStringValue("ReleaseType")
	switch {
	case has(entry, "ParentKeyName"),
		!has(entry, "UninstallString") && !isSet(entry, "NoRemove"),
		!f.updates && slices.Contains([]string{"Hotfix", "Security Update", "Update Rollup"}, releaseType):
		return false
	case isSet(entry, "WindowsInstaller") && packedGUID(keyName) != "":
		return visit(registry.LOCAL_MACHINE, productsKey+`\`+packedGUID(keyName), registry.WOW64_64KEY, func(registry.Key) {})
	}
	return true
}

func (f filter) read(entry registry.Key) (software, bool) {
	name, _, _ := entry.GetStringValue("DisplayName")
	if name == "" || !f.components && isSet(entry, "SystemComponent") || !f.updates && isUpdate(name) {
		return software{}, false
	}
	if version, _, _ := entry.GetStringValue("DisplayVersion"); version != "" {
		return software{name, version}, true
	}
	if number, kind, err := entry.GetIntegerValue("DisplayVersion"); err == nil && kind == registry.DWORD {
		return software{name, strconv.FormatUint(number, 10)}, true
	}
	return software{name, unknownVersion}, true
}

// isUpdate knows an update by the number of its article in Microsoft's knowledge base.
func isUpdate(name string) bool {
	const shortest = len("KB123456")
	return len(name) >= shortest && name[:2] == "KB" && strings.Trim(name[2:shortest], "0123456789") == ""
}

// packedGUID writes a product code as Windows Installer does in its keys, or returns "" for any other text.
func packedGUID(guid string) string {
	digits := []byte(strings.ReplaceAll(strings.Trim(guid, "{}"), "-", ""))
	if len(guid) != 38 || len(digits) != 32 {
		return ""
	}
	rest := digits
	for _, length := range []int{8, 4, 4, 2, 2, 2, 2, 2, 2, 2, 2} {
		slices.Reverse(rest[:length])
		rest = rest[length:]
	}
	return string(digits)
}

// visit opens a key for the length of use, and reports whether it could.
func visit(root registry.Key, path string, view uint32, use func(registry.Key)) bool {
	key, err := registry.OpenKey(root, path, registry.READ|view)
	if err != nil {
		return false
	}
	defer key.Close()
	use(key)
	return true
}

func subkeys(root registry.Key, path string, view uint32) (names []string) {
	visit(root, path, view, func(key registry.Key) { names, _ = key.ReadSubKeyNames(0) })
	return names
}

func has(key registry.Key, name string) bool {
	_, _, err := key.GetValue(name, nil)
	return err == nil
}

// isSet reads a switch, which some installers write as text.
func isSet(key registry.Key, name string) bool {
	number, _, _ := key.GetIntegerValue(name)
	text, _, _ := key.GetStringValue(name)
	return number > 0 || text == "1"
}
