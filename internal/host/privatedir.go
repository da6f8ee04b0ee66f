package host

import (
	"os"
	"path/filepath"
)

// MakePrivateDir creates a folder that only this user may enter, or on Windows SYSTEM and the administrators.
// Missing parents are open to all, since a master on the same host may share them.
func MakePrivateDir(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	return makePrivate(dir)
}
