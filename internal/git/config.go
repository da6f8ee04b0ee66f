package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"pinch/internal/module"
	"pinch/internal/value"
)

func scope(global bool) string {
	if global {
		return "--global"
	}
	return "--local"
}

// configKey is a key in its three parts. Only the subsection, which may be a URL, heeds case.
type configKey struct{ section, subsection, name string }

func splitKey(key string) configKey {
	section, rest, _ := strings.Cut(key, ".")
	last := strings.LastIndex(rest, ".")
	return configKey{section, rest[:max(last, 0)], rest[last+1:]}
}

// hasCredentials finds keys such as url.https://TOKEN@host/.insteadOf.
func (k configKey) hasCredentials() bool {
	return ParseAddress(k.subsection).Login.given() && !strings.Contains(k.subsection, "\n")
}

// foldKey puts the section and the name in lower case, as git does with a key and with a pattern for keys.
func foldKey(key string) string {
	first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
	if first < 0 {
		return strings.ToLower(key)
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// setting is one line of a config file.
type setting struct {
	key, text string
	bare      bool // it has no "=", which means true
}

// settings reads the whole file and chooses here, so that git is not told what is looked for.
func (r Repo) settings(ctx context.Context, global bool, keys, values matcher) (found []setting, err error) {
	out, err := r.Run(ctx, "config", scope(global), "--null", "--get-regexp", ".")
	if err != nil && Code(err) != 1 {
		return nil, err
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, text, hasValue := strings.Cut(entry, "\n"); key != "" && keys(key) && values(text) {
			found = append(found, setting{key, text, !hasValue})
		}
	}
	if found == nil && !r.IgnoreRetcode {
		r.Env.SetRetcode(1) // as after a search by git
	}
	return found, nil
}

func (r Repo) settingsOf(ctx context.Context, global bool, key string) ([]setting, error) {
	key = foldKey(key)
	return r.settings(ctx, global, func(other string) bool { return other == key }, func(string) bool { return true })
}

// Config returns all values of a key, or nil if it is not set.
func (r Repo) Config(ctx context.Context, global bool, key string) (values []string, err error) {
	if splitKey(key).hasCredentials() {
		found, err := r.settingsOf(ctx, global, key)
		for _, s := range found {
			values = append(values, s.text)
		}
		return values, err
	}
	out, err := r.Run(ctx, "config", scope(global), "--null", "--get-all", key)
	switch {
	case Code(err) == 1:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), nil
}

// ConfigMatching maps the keys that match a pattern to their values that match another, which may be "".
func (r Repo) ConfigMatching(ctx context.Context, global bool, keyPattern, valuePattern string) (*value.Dict, error) {
	keys, badKeys := compileExtended(foldKey(keyPattern))
	values, badValues := valueMatcher(valuePattern)
	if err := cmp.Or(badKeys, badValues); err != nil {
		return nil, err
	}
	found, err := r.settings(ctx, global, keys, values)
	matches := value.NewDict()
	for _, s := range found {
		if !s.bare {
			AppendTo(matches, s.key, s.text)
		}
	}
	return matches, err
}

// SetConfig replaces all values of a key.
func (r Repo) SetConfig(ctx context.Context, global bool, key string, values []string) error {
	action := "--replace-all"
	for _, text := range values {
		if err := r.editConfig(ctx, global, action, key, text); err != nil {
			return err
		}
		action = "--add"
	}
	return nil
}

// AddConfig gives a key one more value.
func (r Repo) AddConfig(ctx context.Context, global bool, key, text string) error {
	return r.editConfig(ctx, global, "--add", key, text)
}

// UnsetConfig removes a key's values that match a pattern, which may be "". Unless all is set, there must be just one.
func (r Repo) UnsetConfig(ctx context.Context, global, all bool, key, pattern string) error {
	if pattern != "" {
		kept, err := r.valuesLeft(ctx, global, all, key, pattern)
		if err != nil {
			return err
		}
		if len(kept) > 0 {
			return r.editConfig(ctx, global, "--replace-all", key, kept...)
		}
	}
	action := "--unset"
	if all {
		action = "--unset-all"
	}
	if splitKey(key).hasCredentials() {
		return r.editConfig(ctx, global, action, key)
	}
	return r.Do(ctx, "config", action, scope(global), key)
}

// valuesLeft returns the values that UnsetConfig is to keep. It leaves it to git to find fault with a key that has none.
func (r Repo) valuesLeft(ctx context.Context, global, all bool, key, pattern string) (kept []string, err error) {
	doomed, err := valueMatcher(pattern)
	if err != nil {
		return nil, err
	}
	r.Encoding = "utf-8"
	found, err := r.settingsOf(ctx, global, key)
	for _, s := range found {
		switch {
		case doomed(s.text):
		case s.bare:
			kept = append(kept, "true")
		case strings.ContainsRune(s.text, utf8.RuneError):
			return nil, module.Errorf("Another value of '%s' is not UTF-8, and would be damaged", Redact(key))
		default:
			kept = append(kept, s.text)
		}
	}
	if count := len(found) - len(kept); len(found) > 0 && (count == 0 || count > 1 && !all) {
		return nil, &Error{"git config", fmt.Sprintf("error: the pattern matches %d values", count), NothingToUnset}
	}
	return kept, err
}
