package cli

import "pinch/internal/config"

// becomeUser does nothing on Windows, where Salt too ignores the "user" setting.
func becomeUser(*config.Config, bool) error { return nil }
