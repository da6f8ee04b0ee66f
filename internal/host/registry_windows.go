package host

import "golang.org/x/sys/windows/registry"

// RegistryText returns a text under HKEY_LOCAL_MACHINE with its variables expanded, or "".
func RegistryText(path, name string) string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	text, _, _ := key.GetStringValue(name)
	text, _ = registry.ExpandString(text)
	return text
}
