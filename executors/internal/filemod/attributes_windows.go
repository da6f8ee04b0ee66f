package filemod

import (
	"context"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/value"
)

func attributesOf(path module.Path) (uint32, error) {
	if _, err := os.Stat(string(path)); err != nil {
		return 0, module.PathError(path, err)
	}
	bits, err := windows.GetFileAttributes(systemPath(string(path)))
	return bits, fileops.Worded(err)
}

// getAttributes returns which attributes a file has, such as hidden and readonly.
func getAttributes(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	bits, err := attributesOf(a.Path)
	if err != nil {
		return nil, err
	}
	has := func(bit uint32) bool { return bits&bit != 0 }
	var entry windows.Win32finddata // whose Reserved0 is the kind of a reparse point
	if has(windows.FILE_ATTRIBUTE_REPARSE_POINT) {
		if search, err := windows.FindFirstFile(systemPath(string(a.Path)), &entry); err == nil {
			_ = windows.FindClose(search)
		}
	}
	return value.DictOf(
		"archive", has(windows.FILE_ATTRIBUTE_ARCHIVE), "reparsePoint", has(windows.FILE_ATTRIBUTE_REPARSE_POINT),
		"compressed", has(windows.FILE_ATTRIBUTE_COMPRESSED), "directory", has(windows.FILE_ATTRIBUTE_DIRECTORY),
		"encrypted", has(windows.FILE_ATTRIBUTE_ENCRYPTED), "hidden", has(windows.FILE_ATTRIBUTE_HIDDEN),
		"normal", has(windows.FILE_ATTRIBUTE_NORMAL), "notIndexed", has(windows.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED),
		"offline", has(windows.FILE_ATTRIBUTE_OFFLINE), "readonly", has(windows.FILE_ATTRIBUTE_READONLY),
		"system", has(windows.FILE_ATTRIBUTE_SYSTEM), "temporary", has(windows.FILE_ATTRIBUTE_TEMPORARY),
		"mountedVolume", entry.Reserved0 == windows.IO_REPARSE_TAG_MOUNT_POINT,
		"symbolicLink", entry.Reserved0 == windows.IO_REPARSE_TAG_SYMLINK), nil
}

type setAttributesArgs struct {
	Path       module.Path `salt:"path"`
	Archive    *bool       `salt:"archive,default=None"`
	Hidden     *bool       `salt:"hidden,default=None"`
	Normal     bool        `salt:"normal,default=None"`
	NotIndexed *bool       `salt:"notIndexed,default=None"`
	ReadOnly   *bool       `salt:"readonly,default=None"`
	System     *bool       `salt:"system,default=None"`
	Temporary  *bool       `salt:"temporary,default=None"`
}

// setAttributes sets or clears the attributes that are given. With normal it clears them all.
func setAttributes(_ context.Context, _ *module.Env, a setAttributesArgs) (value.Value, error) {
	bits, err := attributesOf(a.Path)
	if err != nil {
		return nil, err
	}
	if a.Normal {
		bits = windows.FILE_ATTRIBUTE_NORMAL
	}
	for bit, wanted := range map[uint32]*bool{
		windows.FILE_ATTRIBUTE_ARCHIVE: a.Archive, windows.FILE_ATTRIBUTE_HIDDEN: a.Hidden,
		windows.FILE_ATTRIBUTE_NOT_CONTENT_INDEXED: a.NotIndexed, windows.FILE_ATTRIBUTE_READONLY: a.ReadOnly,
		windows.FILE_ATTRIBUTE_SYSTEM: a.System, windows.FILE_ATTRIBUTE_TEMPORARY: a.Temporary,
	} {
		switch {
		case wanted == nil:
		case !*wanted:
			bits &^= bit
		case a.Normal:
			return nil, module.Errorf("Normal attribute may not be used with any other attributes")
		default:
			bits |= bit
		}
	}
	if bits == 0 {
		bits = windows.FILE_ATTRIBUTE_NORMAL
	}
	if err := windows.SetFileAttributes(systemPath(string(a.Path)), bits); err != nil {
		return nil, fileops.Worded(&fs.PathError{Path: string(a.Path), Err: err})
	}
	return value.True, nil
}
