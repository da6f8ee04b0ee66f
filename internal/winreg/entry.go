//go:build windows

package winreg

import (
	"errors"
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// ErrNoValue says that a key is there, but lacks the value.
var ErrNoValue = errors.New("no such registry value")

// Entry is one value of a key, as stored.
type Entry struct {
	Name string // "" for the default value
	Type uint32
	Raw  []byte
}

// Label is the name by which Salt shows a value.
func Label(name string) string {
	if name == "" {
		return "(Default)"
	}
	return name
}

// Read returns one value.
func (k Key) Read(name string) (Entry, error) {
	handle, err := k.Open(registry.QUERY_VALUE)
	if err != nil {
		return Entry{}, err
	}
	defer handle.Close()
	return k.read(handle, name)
}

func (k Key) read(handle registry.Key, name string) (Entry, error) {
	for buffer := make([]byte, 256); ; {
		size, kind, err := handle.GetValue(name, buffer)
		switch {
		case err == nil:
			return Entry{name, kind, buffer[:size]}, nil
		case errors.Is(err, fs.ErrNotExist):
			return Entry{}, ErrNoValue
		case !errors.Is(err, registry.ErrShortBuffer):
			return Entry{}, k.explain(err)
		}
		buffer = make([]byte, max(size, 2*len(buffer)))
	}
}

// Entries returns all the key's values.
func (k Key) Entries() ([]Entry, error) {
	handle, err := k.Open(registry.QUERY_VALUE)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	names, err := handle.ReadValueNames(0)
	if err != nil {
		return nil, k.explain(err)
	}
	var entries []Entry
	for _, name := range names {
		if entry, err := k.read(handle, name); err == nil {
			entries = append(entries, entry)
		} else if !errors.Is(err, ErrNoValue) {
			return nil, err
		}
	}
	return entries, nil
}

// Write stores a value, and makes the key if need be. A key made volatile is gone after a reboot.
func (k Key) Write(e Entry, volatile bool) error {
	return k.write(e, volatile, func() error { return nil })
}

// WriteSecured is Write that calls secure once the key is there, and stores nothing if that fails.
// The key is open by then, so its new ACL need not let us write.
func (k Key) WriteSecured(e Entry, secure func() error) error { return k.write(e, false, secure) }

func (k Key) write(e Entry, volatile bool, secure func() error) error {
	name, err := windows.UTF16PtrFromString(e.Name)
	if err != nil {
		return k.explain(err)
	}
	handle, err := k.create(volatile)
	if err != nil {
		return err
	}
	defer handle.Close()
	if err := secure(); err != nil {
		return err
	}
	status, _, _ := advapi("RegSetValueExW").Call(uintptr(handle), uintptr(unsafe.Pointer(name)), 0, uintptr(e.Type),
		uintptr(unsafe.Pointer(unsafe.SliceData(e.Raw))), uintptr(len(e.Raw)))
	return k.explain(statusError(status))
}

// Delete removes a value, and reports whether it was there.
func (k Key) Delete(name string) (bool, error) {
	handle, err := k.Open(registry.SET_VALUE)
	if err == nil {
		defer handle.Close()
		err = k.explain(handle.DeleteValue(name))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Environment is the key of the lasting environment variables: the machine's, or else the current user's.
func Environment(machine bool) Key {
	if machine {
		return Key{Hive: "HKEY_LOCAL_MACHINE", Path: `SYSTEM\CurrentControlSet\Control\Session Manager\Environment`}
	}
	return Key{Hive: "HKEY_CURRENT_USER", Path: "Environment"}
}

// Broadcast tells the programs of this session that a section of the settings, such as "Environment", has changed.
func Broadcast(section string) bool {
	const (
		allWindows    = 0xffff // HWND_BROADCAST
		settingChange = 0x1a   // WM_SETTINGCHANGE
		abortIfHung   = 2      // SMTO_ABORTIFHUNG
		milliseconds  = 5000
	)
	send := windows.NewLazySystemDLL("user32.dll").NewProc("SendMessageTimeoutW")
	if send.Find() != nil {
		return true // a host without windows has nobody to tell
	}
	var text *uint16
	if section != "" {
		text = windows.StringToUTF16Ptr(section)
	}
	sent, _, _ := send.Call(allWindows, settingChange, 0, uintptr(unsafe.Pointer(text)), abortIfHung, milliseconds, 0)
	return sent != 0
}
