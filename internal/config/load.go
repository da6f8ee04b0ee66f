package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/value"
)

// Load reads the file "minion" in configDir ("" means the default), with minion.d and includes, on top of the
// defaults. The overrides, which come from the command line, win and are taken as they are.
// If nothing gives an id, Load makes one from the host's name and keeps it in minion_id.
func Load(configDir string, overrides *value.Dict) (*Config, error) {
	return loadFrom(configDir, overrides, false)
}

// Inspect is Load for a caller that must change nothing: a new id is not kept.
func Inspect(configDir string) (*Config, error) { return loadFrom(configDir, value.NewDict(), true) }

func loadFrom(configDir string, overrides *value.Dict, readOnly bool) (*Config, error) {
	configDir, confFile, err := locate(configDir)
	if err != nil {
		return nil, err
	}
	r := reader{origins: map[string]*file{}}
	settings, err := r.readAll(confFile)
	if err != nil {
		return nil, err
	}
	if overrides.Has("log_level") && !settings.GetBool("log_level_logfile") {
		// The flag is for the console: it must neither silence the file, nor fill it with command lines.
		settings.Set("log_level_logfile", cmp.Or(settings.GetStr("log_level"), "warning"))
	}
	for key := range overrides.Fields() {
		delete(r.origins, key)
		settings.Delete(key)
	}

	c := &Config{opts: activeDefaults(), origins: r.origins, warnings: r.warnings, readOnly: readOnly}
	if err := c.checkTypes(settings); err != nil {
		return nil, err
	}
	c.opts.Update(inertDefaults())
	c.opts.Update(settings)
	c.opts.Update(overrides)
	c.opts.Update(value.DictOf("conf_file", confFile, "config_dir", configDir, "__role", "minion"))

	c.normalize(settings)
	if err := c.checkChoices(); err != nil {
		return nil, err
	}
	if !overrides.GetBool("id") {
		if err := c.chooseID(idFromHost); err != nil {
			return nil, err
		}
	}
	c.derivePaths()
	c.opts.Update(overrides)
	return c, nil
}

func locate(configDir string) (dir, confFile string, err error) {
	if dir, err = filepath.Abs(cmp.Or(configDir, DefaultDir())); err != nil {
		return "", "", err
	}
	if named := os.Getenv("SALT_MINION_CONFIG"); named != "" && dir == systemPath(configSubdir) {
		if info, err := os.Stat(named); err == nil && !info.IsDir() {
			return dir, named, nil
		}
	}
	return dir, filepath.Join(dir, "minion"), nil
}

// normalize gives one form to settings that can be written in several.
func (c *Config) normalize(settings *value.Dict) {
	if c.opts.Has("environment") {
		c.warn("environment", "is the old name of 'saltenv', and counts only where that is not set")
		if value.IsNone(c.Get("saltenv")) {
			c.opts.Set("saltenv", c.Get("environment"))
		}
		c.opts.Set("environment", c.Get("saltenv"))
	}
	if dir := settings.GetStr("log_dir"); dir != "" && !filepath.IsAbs(settings.GetStr("log_file")) {
		c.opts.Set("log_file", filepath.Join(dir, cmp.Or(settings.GetStr("log_file"), "minion")))
	}
	if masters := c.Strings("master"); len(masters) == 1 {
		c.opts.Set("master", masters[0])
	}
	if returners, ok := c.Get("return").(*value.List); ok {
		c.opts.Set("return", strings.Join(value.Strings(returners), ","))
	}
	if !c.opts.Has("beacons") {
		c.opts.Set("beacons", value.NewDict())
	}
	c.opts.Set("open_mode", c.Get("open_mode") == value.Value(value.True))
	c.opts.Set("hash_type", strings.ToLower(c.Str("hash_type")))
}

// about words a remark on a setting, with the file and line that made it.
func (c *Config) about(key, remark string) string {
	if origin := c.origins[key]; origin != nil {
		return fmt.Sprintf("%s: '%s' %s", origin.place(key), key, remark)
	}
	return fmt.Sprintf("The setting '%s' %s", key, remark)
}

func (c *Config) warn(key, remark string) { c.warnings = append(c.warnings, c.about(key, remark)) }
