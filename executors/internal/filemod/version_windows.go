package filemod

import (
	"context"
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// versionResource is the version information of a program or library. It is empty for any other file.
type versionResource []byte

func readVersion(path string) (versionResource, error) {
	switch {
	case !pypath.Exists(path):
		return nil, module.Errorf("File not found: %s", path)
	case pypath.IsDir(path):
		return nil, module.Errorf("Not a file: %s", path)
	}
	size, _ := windows.GetFileVersionInfoSize(path, nil)
	if size == 0 {
		return nil, nil
	}
	resource := make(versionResource, size)
	return resource, windows.GetFileVersionInfo(path, 0, size, unsafe.Pointer(&resource[0]))
}

// query returns a part of the resource, or nil.
func query[T any](r versionResource, name string) (found *T, size uint32) {
	if len(r) == 0 || windows.VerQueryValue(unsafe.Pointer(&r[0]), name, unsafe.Pointer(&found), &size) != nil {
		return nil, 0
	}
	return found, size
}

func dotted(fixed *windows.VS_FIXEDFILEINFO) string {
	return fmt.Sprintf("%d.%d.%d.%d", fixed.FileVersionMS>>16, fixed.FileVersionMS&0xffff, fixed.FileVersionLS>>16, fixed.FileVersionLS&0xffff)
}

// fileVersion returns the version of a program or library, such as 10.0.19041.1, or "" if it has none.
func fileVersion(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	resource, err := readVersion(string(a.Path))
	if fixed, size := query[windows.VS_FIXEDFILEINFO](resource, `\`); size > 0 {
		return value.Str(dotted(fixed)), err
	}
	return value.Str(""), err
}

// versionDetails returns all that a program or library says of its version, maker and purpose.
func versionDetails(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	resource, err := readVersion(string(a.Path))
	fixed, size := query[windows.VS_FIXEDFILEINFO](resource, `\`)
	if size == 0 {
		return value.NewDict(), err
	}
	details := value.DictOf("Version", dotted(fixed), "OperatingSystem", systemsOf(fixed.FileOS), "FileType", purposeOf(fixed))
	language, size := query[[2]uint16](resource, `\VarFileInfo\Translation`)
	if size == 0 {
		return details, err
	}
	for _, name := range []string{
		"Comments", "CompanyName", "FileDescription", "FileVersion", "InternalName", "LegalCopyright", "LegalTrademarks",
		"OriginalFilename", "PrivateBuild", "ProductName", "ProductVersion", "SpecialBuild",
	} {
		details.Set(name, nil)
		if text, length := query[uint16](resource, fmt.Sprintf(`\StringFileInfo\%04X%04X\%s`, language[0], language[1], name)); length > 0 {
			details.Set(name, windows.UTF16PtrToString(text))
		}
	}
	return details, err
}

func systemsOf(flags uint32) []string {
	found := []string{}
	for _, name := range []string{
		nth(flags&0xffff, "16-bit Windows", "16-bit Presentation Manager", "32-bit Presentation Manager", "32-bit Windows"),
		nth(flags>>16, "MS-DOS", "16-bit OS/2", "32-bit OS/2", "Windows NT"),
	} {
		if name != "" {
			found = append(found, name)
		}
	}
	return found
}

func purposeOf(fixed *windows.VS_FIXEDFILEINFO) value.Value {
	var kind string
	purpose := nth(fixed.FileType, "Application", "DLL", "Driver", "Font", "Virtual Device", "", "Static Link Library")
	switch purpose {
	case "":
		return value.None
	case "Driver":
		kind = nth(fixed.FileSubtype, "Printer", "Keyboard", "Language", "Display", "Mouse", "Network", "System", "Installable",
			"Sound", "Communications", "", "Versioned Printer")
	case "Font":
		kind = nth(fixed.FileSubtype, "Raster", "Vector", "TrueType")
	case "Virtual Device":
		purpose += fmt.Sprintf(": %d", fixed.FileSubtype)
	}
	if kind != "" {
		purpose = kind + " " + purpose
	}
	return value.Str(purpose)
}

// nth counts from 1, and gives "" for any other number.
func nth(n uint32, names ...string) string {
	if n == 0 || int(n) > len(names) {
		return ""
	}
	return names[n-1]
}
