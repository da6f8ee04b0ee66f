package config

import (
	"os"
	"path/filepath"
	"sync"

	"pinch/internal/host"
)

const configSubdir = "conf"

// systemRoot is the folder that Salt's installer recorded, or else one of the two that it offers.
var systemRoot = sync.OnceValue(func() string {
	if root := host.RegistryText(`SOFTWARE\Salt Project\salt`, "root_dir"); root != "" {
		return root
	}
	old := os.Getenv("SystemDrive") + `\salt`
	if info, err := os.Stat(filepath.Join(old, configSubdir)); err == nil && info.IsDir() {
		return old
	}
	return filepath.Join(os.Getenv("ProgramData"), "Salt Project", "Salt")
})
