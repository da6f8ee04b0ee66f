package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/value"
)

// checkTypes compares settings with the defaults in c. It is as lenient as Salt where the meaning is plain, and
// drops a setting that is left empty where None means nothing. Values stay out of messages: some are secrets.
func (c *Config) checkTypes(settings *value.Dict) error {
	var failures []error
	for key, given := range settings.Fields() {
		example := c.Get(key)
		if example == nil {
			example = exampleOf(key)
		}
		if example == nil || hasSeveralTypes(key, given) {
			continue
		}
		if isLeftEmpty(example, given) {
			if !noneTurnsOff(key, example) {
				settings.Delete(key)
			}
			continue
		}
		wanted := mismatch(example, given)
		if isOwnSwitch(key) && given.TypeName() == "str" {
			wanted = "True or False"
		}
		if wanted != "" {
			failures = append(failures, errors.New(c.about(key, fmt.Sprintf("must be %s, not %s", wanted, describe(given)))))
		}
		if _, isSwitch := example.(value.Bool); isSwitch && given.TypeName() == "str" && value.Truth(given) {
			c.warn(key, "is text, which counts as True; write True or False without quotes")
		}
	}
	for _, key := range []string{"file_roots", "pillar_roots"} {
		for saltenv, dirs := range settings.GetDict(key).Fields() {
			if _, ok := value.Items(dirs); !ok {
				c.warn(key, fmt.Sprintf("has no list of folders for '%s', so that environment is empty", saltenv))
			}
		}
	}
	return errors.Join(failures...)
}

// exampleOf gives the type of a setting that has no default.
func exampleOf(key string) value.Value {
	switch key {
	case "publish_port", "cmd_output_limit", "max_message_size", "pkg_lock_timeout":
		return value.Int(0)
	case "append_domain", "log_dir":
		return value.Str("")
	case "include":
		return value.NewList()
	}
	return nil
}

// isOwnSwitch names the switches that Salt lacks, which therefore need not read 'no' as True, as Salt's do.
func isOwnSwitch(key string) bool {
	return key == "allow_unsigned_master" || key == "pillar_mask_output" || key == "python_fallback"
}

func hasSeveralTypes(key string, given value.Value) bool {
	switch given.(type) {
	case *value.List:
		return slices.Contains([]string{
			"master", "default_include", "state_aggregate", "log_fmt_logfile", "extmod_whitelist", "extmod_blacklist",
		}, key)
	case *value.Dict:
		return key == "discovery" || key == "engines" || key == "decrypt_pillar"
	case value.Str:
		return key == "minion_id_remove_domain" || key == "id_function"
	}
	return false
}

func isLeftEmpty(example, given value.Value) bool {
	switch example.(type) {
	case *value.List, *value.Dict:
		return !value.Truth(given)
	case value.Int, value.Float:
		return value.IsNone(given) || value.Equal(given, value.Str(""))
	}
	return value.IsNone(given)
}

func noneTurnsOff(key string, example value.Value) bool {
	_, isSwitch := example.(value.Bool)
	return isSwitch || key == "default_include" || key == "extension_modules" || strings.HasPrefix(key, "log_f")
}

func isContainer(v value.Value) bool {
	switch v.(type) {
	case *value.List, *value.Dict:
		return true
	}
	return false
}

// mismatch says what was wanted, if given cannot be read as a value like example.
func mismatch(example, given value.Value) (wanted string) {
	_, isDict := given.(*value.Dict)
	ok := true
	switch example.(type) {
	case value.Bool:
		wanted, ok = "True or False", !isContainer(given)
	case value.Str:
		wanted, ok = "text", !isContainer(given)
	case value.Int, value.Float:
		_, err := strconv.ParseFloat(strings.TrimSpace(value.String(given)), 64)
		wanted, ok = "a number", err == nil || given.TypeName() == "bool"
	case *value.List:
		wanted, ok = "a list", !isDict
	case *value.Dict:
		wanted, ok = "a dictionary", isDict
	}
	if ok {
		return ""
	}
	return wanted
}

func describe(v value.Value) string {
	switch v.(type) {
	case value.Str:
		return "text"
	case value.Bool:
		return value.String(v)
	case *value.List:
		return "a list"
	case *value.Dict:
		return "a dictionary"
	case value.Int, value.BigInt, value.Float:
		return "a number"
	}
	return v.TypeName()
}

// checkChoices checks the settings that take one of a few words.
func (c *Config) checkChoices() error {
	for _, setting := range []struct {
		key     string
		choices []string
	}{
		{"encryption_algorithm", []string{"OAEP-SHA1", "OAEP-SHA224"}},
		{"signing_algorithm", []string{"PKCS1v15-SHA1", "PKCS1v15-SHA224"}},
		{"requisite_semantics", []string{"pinch", "salt"}},
	} {
		if given := c.Str(setting.key); !slices.Contains(setting.choices, given) {
			return errors.New(c.about(setting.key, fmt.Sprintf("must be %s, not '%s'", strings.Join(setting.choices, " or "), given)))
		}
	}
	return nil
}
