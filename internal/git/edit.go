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

// editConfig runs "git config ACTION KEY [VALUE]" through editScript. Several values are written one below the other.
func (r Repo) editConfig(ctx context.Context, global bool, action, key string, values ...string) error {
	shown := []string{"git config", scope(global), action, Redact(key)}
	environment := value.DictOf("PINCH_GIT_SECTION", "", "PINCH_GIT_SECTION_MARK", "", "PINCH_GIT_VALUE_MARK", "")
	k := splitKey(key)
	if k.hasCredentials() {
		mark := rand.Text()
		environment.Set("PINCH_GIT_SECTION", ` "`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(k.subsection)+`"]`)
		environment.Set("PINCH_GIT_SECTION_MARK", ` "`+mark+`"]`)
		key = k.section + "." + mark + "." + k.name
	}
	var rest []string
	if len(values) > 0 {
		mark, quoted := rand.Text(), make([]string, len(values))
		for i, text := range values {
			quoted[i] = quoteValue(text)
		}
		environment.Update(value.DictOf("PINCH_GIT_VALUE", strings.Join(quoted, "\n\t"+k.name+" = "), "PINCH_GIT_VALUE_MARK", mark))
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
