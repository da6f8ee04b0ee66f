package config

import (
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/windows/registry"
)

const configSubdir = "conf"

// systemRoot is the folder that Salt's installer recorded, or else one of the two that it offers.
var systemRoot = sync.OnceValue(func() string {
	if root := installedRoot(); root != "" {
		return root
	}
	old := os.Getenv("SystemDrive") + `\salt`
	if info, err := os.Stat(filepath.Join(old, configSubdir)); err == nil && info.IsDir() {
		return old
	}
	return filepath.Join(os.Getenv("ProgramData"), "Salt Project", "Salt")
})

func installedRoot() string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SOFTWARE\Salt Project\salt`, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	root, _, _ := key.GetStringValue("root_dir")
	root, _ = registry.ExpandString(root)
	return root
}
