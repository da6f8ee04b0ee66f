package environmod

import (
	"golang.org/x/sys/windows/registry"

	"pinch/internal/value"
	"pinch/internal/winreg"
)

// persist writes a variable to the registry, or for None removes it there: the machine's if permanent is "HKLM",
// and otherwise the user's. One that Windows expands, such as PATH, stays so.
func persist(name string, content, permanent value.Value) (err error) {
	if !value.Truth(permanent) {
		return nil
	}
	key := winreg.Environment(permanent == value.Str("HKLM"))
	if value.IsNone(content) {
		_, err = key.Delete(name)
	} else {
		kind := uint32(registry.SZ)
		if old, _ := key.Read(name); old.Type == registry.EXPAND_SZ {
			kind = old.Type
		}
		err = key.Write(winreg.TextEntry(name, kind, value.String(content)), false)
	}
	winreg.Broadcast("Environment")
	return err
}
