package winsetup

import (
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/pypath"
)

func rootDir() string { return config.Defaults().Str("root_dir") }

// ClaimFolders closes the minion's folders to all but SYSTEM, the administrators and the service's account.
// What is made in them inherits that.
func ClaimFolders(cfg *config.Config) error {
	if !cfg.Bool("verify_env") || !host.IsAdministrator() {
		return nil
	}
	settings := []string{"pki_dir", "cachedir", "sock_dir"}
	// Another root_dir may hold much else.
	if strings.EqualFold(filepath.Clean(cfg.Str("root_dir")), filepath.Clean(rootDir())) {
		settings = append([]string{"root_dir"}, settings...)
	}
	for _, setting := range settings {
		if err := host.ClaimDir(cfg.Str(setting)); err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
	}
	return host.ClaimFile(filepath.Join(cfg.Str("pki_dir"), "minion.pem"))
}

// claimRoot also looks at the folder above the default root. Any user could have made it, and its owner can swap the
// root for one whose config turns verify_env off.
func claimRoot() error {
	root := filepath.Clean(rootDir())
	if above := filepath.Dir(root); strings.EqualFold(filepath.Base(above), "Salt Project") && pypath.Exists(above) {
		if err := host.CheckOwner(above); err != nil {
			return err
		}
	}
	return host.ClaimDir(root)
}
