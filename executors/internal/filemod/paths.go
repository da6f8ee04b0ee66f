package filemod

import (
	"context"
	"os"
	"path/filepath"

	"pinch/internal/fileops"
	"pinch/internal/glob"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type pathArgs struct {
	Path module.Path `salt:"path"`
}

// plainPathArgs is for the functions that leave a leading ~ alone.
type plainPathArgs struct {
	Path string `salt:"path"`
}

type joinArgs struct {
	Parts []value.Value `salt:"*args"`
}

// pardir returns the name that stands for the parent folder.
func pardir(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Str(".."), nil
}

// normpath takes doubled separators, "." and ".." out of a path, without looking at the disk.
func normpath(_ context.Context, _ *module.Env, a plainPathArgs) (value.Value, error) {
	return value.Str(pypath.Norm(a.Path)), nil
}

// basename returns what follows the last separator of a path.
func basename(_ context.Context, _ *module.Env, a plainPathArgs) (value.Value, error) {
	return value.Str(pypath.Base(a.Path)), nil
}

// dirname returns what precedes the last separator of a path.
func dirname(_ context.Context, _ *module.Env, a plainPathArgs) (value.Value, error) {
	return value.Str(pypath.Dir(a.Path)), nil
}

// join makes one path of several. An absolute part drops those before it.
func join(_ context.Context, _ *module.Env, a joinArgs) (value.Value, error) {
	if len(a.Parts) == 0 {
		return nil, module.ArgumentErrorf("join() missing 1 required positional argument: 'a'")
	}
	return value.Str(pypath.Join("", value.Strings(value.Tuple(a.Parts))...)), nil
}

// fileExists reports whether a path leads to a regular file.
func fileExists(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	return value.Bool(pypath.IsFile(string(a.Path))), nil
}

// directoryExists reports whether a path leads to a folder.
func directoryExists(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	return value.Bool(pypath.IsDir(string(a.Path))), nil
}

// pathExistsGlob reports whether anything matches a shell pattern.
func pathExistsGlob(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	return value.Bool(len(glob.Expand(string(a.Path))) > 0), nil
}

// readdir lists the names in a folder, with "." and ".." first.
func readdir(_ context.Context, _ *module.Env, a pathArgs) (value.Value, error) {
	if err := needAbsoluteDir(a.Path, "Dir"); err != nil {
		return nil, err
	}
	entries, err := pypath.ReadDir(string(a.Path))
	names := value.ListOf(".", "..")
	for _, entry := range entries {
		names.Append(value.Str(entry.Name()))
	}
	return names, fileops.Worded(err)
}

// diskusage returns the bytes in a file, or in all the files under a folder. A file with several names counts once.
func diskusage(_ context.Context, _ *module.Env, a plainPathArgs) (value.Value, error) {
	if info, err := os.Stat(a.Path); err == nil && info.Mode().IsRegular() {
		return value.Int(info.Size()), nil
	}
	total, seen := int64(0), map[uint64]bool{}
	for folder := range pypath.Walk(a.Path) {
		for _, file := range folder.Files {
			if info, err := os.Stat(file); err == nil {
				if number := fileops.InodeOf(info).Number; number == 0 || !seen[number] {
					seen[number] = true
					total += info.Size()
				}
			}
		}
	}
	return value.Int(total), nil
}

// needAbsolute refuses a relative path. What is the start of Salt's sentence, such as "File path".
func needAbsolute(path module.Path, what string) error {
	if !filepath.IsAbs(string(path)) {
		return module.Invalidf("%s must be absolute.", what)
	}
	return nil
}

func needAbsoluteDir(path module.Path, kind string) error {
	if err := needAbsolute(path, kind+" path"); err != nil {
		return err
	}
	if !pypath.IsDir(string(path)) {
		return module.Invalidf("A valid directory was not specified.")
	}
	return nil
}
