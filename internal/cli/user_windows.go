package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"pinch/internal/config"
	"pinch/internal/host"
)

// becomeUser ignores the "user" setting on Windows, as Salt does. It closes the minion's folders to all but SYSTEM and
// the administrators, which what is made in them inherits.
func becomeUser(cfg *config.Config, _ bool) error {
	if !cfg.Bool("verify_env") || !host.IsAdministrator() {
		return nil
	}
	settings := []string{"pki_dir", "cachedir", "sock_dir"}
	// Another root_dir may hold much else.
	if strings.EqualFold(filepath.Clean(cfg.Str("root_dir")), filepath.Clean(config.Defaults().Str("root_dir"))) {
		settings = append([]string{"root_dir"}, settings...)
	}
	for _, setting := range settings {
		if err := host.ClaimDir(cfg.Str(setting)); err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
	}
	return nil
}
