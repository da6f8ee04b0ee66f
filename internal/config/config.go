// Package config reads Salt's minion configuration.
package config

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/value"
)

// Config is Salt's opts: the defaults, with the config files and the command line on top.
// It keeps keys that Pinch does not know, since templates read them.
type Config struct {
	opts *value.Dict
	// What Load learnt on the way, for Check: where each setting was made, and what looked odd.
	origins  map[string]*file
	warnings []string
	readOnly bool
}

// FromDict wraps opts that are already complete, such as those that the daemon hands to a worker.
func FromDict(opts *value.Dict) *Config { return &Config{opts: opts} }

// Dict returns the settings themselves, not a copy.
func (c *Config) Dict() *value.Dict { return c.opts }

// With returns a copy in which overrides replace the same top-level keys.
func (c *Config) With(overrides *value.Dict) *Config {
	opts := c.opts.Copy()
	opts.Update(overrides)
	return &Config{opts: opts, origins: c.origins, warnings: c.warnings}
}

// Get returns a setting, or nil if there is none.
func (c *Config) Get(key string) value.Value { return c.opts.Get(key) }

// Str returns a setting as text, or "" if it is absent or None.
func (c *Config) Str(key string) string { return c.opts.GetStr(key) }

// Bool returns the truth of a setting.
func (c *Config) Bool(key string) bool { return c.opts.GetBool(key) }

// Strings returns a setting that is one text or a list of them.
func (c *Config) Strings(key string) []string { return value.Strings(c.Get(key)) }

// Int returns a numeric setting, or 0.
func (c *Config) Int(key string) int { return int(c.number(key)) }

// Seconds returns a setting that counts seconds, or 0.
func (c *Config) Seconds(key string) time.Duration {
	return time.Duration(c.number(key) * float64(time.Second))
}

// StateDir holds the job records and the return spool. Unlike the rest of cachedir, it cannot be fetched again.
func (c *Config) StateDir() string { return filepath.Join(c.Str("cachedir"), "pinch") }

// RunDir is the private folder of the daemon's socket and lock.
func (c *Config) RunDir() string { return filepath.Join(c.Str("sock_dir"), "pinch") }

// Masters returns the configured masters, each once.
func (c *Config) Masters() []string {
	var names []string
	for _, name := range c.Strings("master") {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Masterless reports whether the minion works without a master.
func (c *Config) Masterless() bool {
	return c.Str("master_type") == "disable" || (c.localFiles() && !c.Bool("use_master_when_local"))
}

func (c *Config) localFiles() bool { return c.Str("file_client") == "local" || c.Bool("local") }

func (c *Config) number(key string) float64 {
	if n, ok := value.AsFloat(c.Get(key)); ok {
		return n
	}
	n, _ := strconv.ParseFloat(strings.TrimSpace(c.Str(key)), 64) // Salt takes ports in quotes
	return n
}
