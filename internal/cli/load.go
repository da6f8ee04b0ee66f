package cli

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/config"
	"pinch/internal/logging"
	"pinch/internal/value"
)

// settingText makes paths absolute, since the daemon may leave the folder that it was started in.
func (c *command) settingText(flag string) string {
	text := c.text(flag)
	if slices.Contains([]string{"log-file", "pid-file", "cachedir"}, flag) && text != "" && !strings.Contains(text, "://") {
		if path, err := filepath.Abs(text); err == nil {
			return path
		}
	}
	return text
}

// load reads the config, with the flags and overrides on top, and refuses one that Pinch cannot honour.
func (c *command) load(overrides *value.Dict) (*config.Config, *slog.Logger, error) {
	for flag, key := range c.settings {
		if c.Changed(flag) {
			overrides.Set(key, c.settingText(flag))
		}
	}
	for _, flag := range []string{"log-level", "log-file-level"} {
		if _, err := logging.ParseLevel(c.text(flag)); c.Changed(flag) && err != nil {
			return nil, nil, c.usageError(fmt.Sprintf("option --%s: %s", flag, err))
		}
	}
	keepDescriptors()
	overrides.Set("__cli", c.Name())
	overrides.Set("__role", "minion")

	cfg, err := config.Load(*c.configDir, overrides)
	if err != nil {
		return nil, nil, exitf(exitUsage, "%s: %s", c.Name(), err)
	}
	log, err := logging.New(cfg, os.Stderr)
	if err != nil {
		return nil, nil, exitf(exitUsage, "%s: %s", c.Name(), err)
	}
	warnings, err := cfg.Check()
	if err != nil {
		return nil, nil, exitf(exitUsage, "%s: %s", c.Name(), err)
	}
	owner := cfg.Str("user")
	if c.Changed("priv") {
		cfg.Dict().Set("user", c.text("priv"))
	}
	if err := becomeUser(cfg, cfg.Str("user") == owner); err != nil {
		return nil, nil, exitf(exitNoUser, "%s: %s", c.Name(), err)
	}
	for _, warning := range warnings {
		log.Warn(warning)
	}
	return cfg, log, nil
}
