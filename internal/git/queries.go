package git

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/pypath"
	"pinch/internal/value"
)

// IsWorktree reports whether the folder is in a checkout whose git folder is elsewhere.
func (r Repo) IsWorktree(ctx context.Context) bool {
	if !pypath.IsDir(r.Dir) {
		return false
	}
	top := r.Ask(ctx, "rev-parse", "--show-toplevel")
	text, _ := os.ReadFile(filepath.Join(top, ".git")) // mostly it is a folder
	path, isPointer := strings.CutPrefix(string(text), "gitdir: ")
	return top != "" && isPointer && filepath.IsAbs(path)
}

// RefNames lists the short names under a prefix such as "refs/tags/".
func (r Repo) RefNames(ctx context.Context, prefix string) ([]string, error) {
	return r.lines(ctx, "for-each-ref", "--format", "%(refname:short)", prefix)
}

// RemoteRefs runs ls-remote, and maps each name to its object.
func (r Repo) RemoteRefs(ctx context.Context, args ...string) (*value.Dict, error) {
	lines, err := r.lines(ctx, append([]string{"ls-remote"}, args...)...)
	refs := value.NewDict()
	for _, line := range lines {
		if object, name, ok := strings.Cut(line, "\t"); ok {
			refs.Set(name, object)
		}
	}
	return refs, err
}

// Remotes maps each remote to its "fetch" and "push" URL.
func (r Repo) Remotes(ctx context.Context, redact bool) (*value.Dict, error) {
	lines, err := r.lines(ctx, "remote", "--verbose")
	remotes := value.NewDict()
	for _, line := range lines {
		name, rest, _ := strings.Cut(line, "\t")
		for _, action := range []string{"fetch", "push"} {
			url, _, found := strings.Cut(rest, " ("+action+")")
			if !found {
				continue
			}
			if redact {
				url = Redact(url)
			}
			if !remotes.Has(name) {
				remotes.Set(name, value.NewDict())
			}
			remotes.GetDict(name).Set(action, url)
		}
	}
	return remotes, err
}

// SetRemote makes a remote anew, without what git knew of the old one.
func (r Repo) SetRemote(ctx context.Context, name string, address Address) error {
	names, err := r.lines(ctx, "remote")
	if err == nil && slices.Contains(names, name) {
		err = r.Do(ctx, "remote", "rm", "--", name)
	}
	if err == nil {
		err = r.Do(ctx, "remote", "add", "--", name, address.URL)
	}
	if err != nil {
		return err
	}
	return r.Remember(ctx, address)
}

// Clone clones into dest, which is taken relative to the folder if there is one.
func (r Repo) Clone(ctx context.Context, address Address, dest string, options ...string) error {
	clone := r.In(pypath.Join(r.Dir, dest))
	if r.Dir == "" {
		r.Dir = os.TempDir() // somewhere that any user may be
	}
	r.Login = address.Login
	if err := r.Do(ctx, slices.Concat([]string{"clone"}, options, []string{"--", address.URL, dest})...); err != nil {
		return err
	}
	return clone.Remember(ctx, address)
}

// Fetch fetches, and returns the branches and tags that are new or have moved.
func (r Repo) Fetch(ctx context.Context, force bool, args ...string) (*value.Dict, error) {
	if force {
		args = append([]string{"--force"}, args...)
	}
	lines, err := r.Merged().lines(ctx, append([]string{"fetch"}, args...)...)
	update := regexp.MustCompile(`^[\s*]*(?:([0-9a-f]+)\.\.([0-9a-f]+)|\[(new tag|new branch|tag update)\])\s+(.*\S)\s*->`)
	changes := value.NewDict()
	for _, line := range lines {
		switch m := update.FindStringSubmatch(line); {
		case m == nil:
		case m[3] == "new tag":
			AppendTo(changes, "new tags", m[4])
		case m[3] == "new branch":
			AppendTo(changes, "new branches", m[4])
		case m[3] == "tag update":
			AppendTo(changes, "updated tags", m[4])
		default:
			if !changes.Has("updated branches") {
				changes.Set("updated branches", value.NewDict())
			}
			changes.GetDict("updated branches").Set(m[4], value.DictOf("old", m[1], "new", m[2]))
		}
	}
	return changes, err
}

// AppendTo adds an item to the list under a key.
func AppendTo(d *value.Dict, key, item string) {
	if list, ok := d.Get(key).(*value.List); ok {
		list.Append(value.Str(item))
	} else {
		d.Set(key, []string{item})
	}
}

// CommaList reads a list, or text with commas. None gives nil.
func CommaList(v value.Value) []string {
	if _, isList := value.Items(v); isList {
		return value.Strings(v)
	} else if value.IsNone(v) {
		return nil
	}
	return strings.Split(value.String(v), ",")
}

// InvalidKeywords returns Salt's complaint about keywords that a function does not take, or "" if there are none.
func InvalidKeywords(kwargs *value.Dict) string {
	var pairs []string
	for name, v := range kwargs.Fields() {
		if !strings.HasPrefix(name, "__") {
			pairs = append(pairs, name+"="+value.String(v))
		}
	}
	if pairs == nil {
		return ""
	}
	return "The following keyword arguments are not valid: " + strings.Join(pairs, ", ")
}
