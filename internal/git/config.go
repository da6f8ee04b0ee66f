package git

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"pinch/internal/value"
)

// editScript changes a config file as the repository's user, with no secret in any process's arguments. Git takes
// keys and values only as arguments, so it edits a draft in which marks stand for the secrets, and awk then puts those
// in from the environment. The draft is git's own lock file, and replaces the config in one step.
const editScript = `f() {
	swap() {
		LC_ALL=C awk -v swaps="$1" '
			BEGIN { n = split(swaps, names, " ") }
			{
				for (k = 1; k < n; k += 2) {
					from = ENVIRON["PINCH_GIT_" names[k]]
					if (from != "" && (at = index($0, from)))
						$0 = substr($0, 1, at - 1) ENVIRON["PINCH_GIT_" names[k + 1]] substr($0, at + length(from))
				}
				print
			}'
	}
	file=$(readlink -f -- "$1") || return 4
	shift
	(set -C; umask 077; : >"$file.lock") || { echo "error: could not lock config file $file" >&2; return 255; }
	trap 'rm -f -- "$file.lock"' EXIT
	trap 'exit 1' HUP INT TERM
	cp -p -- "$file" "$file.lock" && swap 'SECTION SECTION_MARK' <"$file" >"$file.lock" || return 4
	git config --file "$file.lock" "$@" || return
	text=$(swap 'VALUE_MARK VALUE SECTION_MARK SECTION' <"$file.lock" && echo .) &&
		printf %s "${text%.}" >"$file.lock" && mv -f -- "$file.lock" "$file" || return 4
	trap - EXIT
}; f`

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

// Config returns all values of a key, or nil if it is not set.
func (r Repo) Config(ctx context.Context, global bool, key string) ([]string, error) {
	if k := splitKey(key); k.hasCredentials() {
		section, name := strings.ToLower(k.section), strings.ToLower(k.name)
		all, err := r.ConfigMatching(ctx, global, "^"+section+`\.`)
		if values := all.Get(section + "." + k.subsection + "." + name); values != nil {
			return value.Strings(values), err
		}
		return nil, err
	}
	out, err := r.Run(ctx, "config", scope(global), "--null", "--get-all", key)
	if Code(err) == 1 {
		return nil, nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

// ConfigMatching maps the keys that match a pattern to their values, or to those that match a second pattern.
func (r Repo) ConfigMatching(ctx context.Context, global bool, patterns ...string) (*value.Dict, error) {
	out, err := r.Run(ctx, append([]string{"config", scope(global), "--null", "--get-regexp"}, patterns...)...)
	matches := value.NewDict()
	if Code(err) == 1 {
		return matches, nil
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, text, ok := strings.Cut(entry, "\n"); ok {
			AppendTo(matches, key, text)
		}
	}
	return matches, err
}

// SetConfig replaces all values of a key.
func (r Repo) SetConfig(ctx context.Context, global bool, key string, values []string) error {
	action := "--replace-all"
	for _, text := range values {
		if err := r.editConfig(ctx, global, action, key, &text); err != nil {
			return err
		}
		action = "--add"
	}
	return nil
}

// AddConfig gives a key one more value.
func (r Repo) AddConfig(ctx context.Context, global bool, key, text string) error {
	return r.editConfig(ctx, global, "--add", key, &text)
}

// UnsetConfig runs the action --unset or --unset-all on a key, or on its values that match a pattern unless that is "".
func (r Repo) UnsetConfig(ctx context.Context, global bool, action, key, pattern string) error {
	var patterns []string
	if pattern != "" {
		patterns = []string{pattern}
	}
	if splitKey(key).hasCredentials() {
		return r.editConfig(ctx, global, action, key, nil, patterns...)
	}
	return r.Do(ctx, append([]string{"config", action, scope(global), key}, patterns...)...)
}

// editConfig runs "git config ACTION KEY [SECRET] [REST]" through editScript.
func (r Repo) editConfig(ctx context.Context, global bool, action, key string, secret *string, rest ...string) error {
	shown := []string{"git config", scope(global), action, Redact(key)}
	environment := value.DictOf("PINCH_GIT_SECTION", "", "PINCH_GIT_SECTION_MARK", "", "PINCH_GIT_VALUE_MARK", "")
	if k := splitKey(key); k.hasCredentials() {
		mark := rand.Text()
		environment.Set("PINCH_GIT_SECTION", ` "`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(k.subsection)+`"]`)
		environment.Set("PINCH_GIT_SECTION_MARK", ` "`+mark+`"]`)
		key = k.section + "." + mark + "." + k.name
	}
	if secret != nil {
		mark := rand.Text()
		environment.Update(value.DictOf("PINCH_GIT_VALUE", quoteValue(*secret), "PINCH_GIT_VALUE_MARK", mark))
		rest, shown = []string{mark}, append(shown, "<redacted>")
	}

	file, err := r.configFile(ctx, global)
	if err == nil {
		r.environment, r.Options = environment, slices.Concat(r.Options, []string{"-c", "alias.pinch-edit=!" + editScript})
		err = r.Do(ctx, append([]string{"pinch-edit", file, action, key}, rest...)...)
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Command = strings.Join(shown, " ")
	}
	return err
}

// configFile returns the path of the file that git would write, and sees to it that there is one.
func (r Repo) configFile(ctx context.Context, global bool) (string, error) {
	if global && r.Ask(ctx, "config", "--global", "--list") == "" {
		// Left to itself, --edit would make a file with a template in it.
		for _, args := range [][]string{{"pinch-new.file", "true"}, {"--remove-section", "pinch-new"}} {
			if err := r.Do(ctx, append([]string{"config", "--global"}, args...)...); err != nil {
				return "", err
			}
		}
	}
	r.environment = value.DictOf("GIT_EDITOR", "printf %s")
	return r.Run(ctx, "config", scope(global), "--edit")
}

// quoteValue writes a value as git does.
func quoteValue(text string) string {
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(text)
	if strings.ContainsAny(text, ";#\r") || strings.HasPrefix(text, " ") || strings.HasSuffix(text, " ") {
		return `"` + escaped + `"`
	}
	return escaped
}
