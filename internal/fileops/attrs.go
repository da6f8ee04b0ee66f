package fileops

import (
	"context"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// ListAttrs maps path, or each entry if it is a folder, to the list of its chattr letters.
// Files on a file system without them are left out.
func ListAttrs(ctx context.Context, path string) (*value.Dict, error) {
	out, err := host.Run(ctx, host.Command{Argv: []string{"lsattr", "--", path}})
	attrs := value.NewDict()
	for line := range strings.Lines(out.Stdout) {
		if flags, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " "); ok {
			attrs.Set(strings.TrimLeft(name, " "), strings.Split(keepLetters(flags, "aAcCdDeijPsStTu", true), ""))
		}
	}
	return attrs, err
}

// keepLetters returns the letters of text that set has, or those that it lacks.
func keepLetters(text, set string, inSet bool) string {
	return strings.Map(func(letter rune) rune {
		if strings.ContainsRune(set, letter) != inSet {
			return -1
		}
		return letter
	}, text)
}

// attrChange is what chattr must do to a file.
type attrChange struct{ current, add, remove string }

func (c attrChange) needed() bool { return c.add != "" || c.remove != "" }

// compareAttrs finds no change on a host without lsattr, as in Salt.
func compareAttrs(ctx context.Context, path, wanted string) (attrChange, error) {
	if host.Which("lsattr") == "" {
		return attrChange{}, nil
	}
	path = pypath.Real(path)
	attrs, err := ListAttrs(ctx, path)
	current := strings.Join(value.Strings(attrs.Get(path)), "")
	// "e" says that the file uses extents, and cannot be taken away.
	return attrChange{current, keepLetters(wanted, current, false), keepLetters(current, wanted+"e", false)}, err
}

func enforceAttrs(ctx context.Context, env *module.Env, path, wanted string, changes *value.Dict) error {
	change, err := compareAttrs(ctx, path, wanted)
	if err != nil || !change.needed() {
		return err
	}
	if !env.Test {
		argv := []string{"chattr"}
		for _, operand := range []string{"+" + change.add, "-" + change.remove} {
			if len(operand) > 1 {
				argv = append(argv, operand)
			}
		}
		if _, err := host.Tool(ctx, append(argv, pypath.Real(path))...); err != nil {
			return module.Errorf("Failed to change attributes to %s: %w", wanted, err)
		}
	}
	changes.Set("attrs", value.DictOf("old", change.current, "new", wanted))
	return nil
}
