package cli

import (
	"pinch/internal/config"
	"pinch/internal/winsetup"
)

// becomeUser ignores the "user" setting on Windows, as Salt does, and only sees to the minion's folders.
func becomeUser(cfg *config.Config, _ bool) error { return winsetup.ClaimFolders(cfg) }
