// Package stored reads and writes the files that one release of Pinch leaves for the next. Each is a msgpack map with
// a version.
package stored

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// Write makes a file, and its folder, that only this user can read. A durable one outlasts a power cut.
func Write(path string, fields *value.Dict, durable bool) error {
	packed, err := msgpack.Marshal(fields)
	if err != nil {
		return err
	}
	if err := host.MakePrivateDir(filepath.Dir(path)); err != nil {
		return err
	}
	return host.WriteFile(path, packed, host.WriteOptions{Mode: 0o600, Fresh: true, NoSync: !durable})
}

// Read fails on a file of any other version.
func Read(path string, version int) (*value.Dict, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	fields, err := msgpack.UnmarshalDict(packed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if !value.Equal(fields.Get("version"), value.Int(version)) {
		return nil, fmt.Errorf("%s: unknown version %s", path, fields.GetStr("version"))
	}
	return fields, nil
}

// Remove deletes a file, if it is there.
func Remove(path string) error {
	if err := host.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
