// Package gitstate is Salt's git state module.
package gitstate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/git"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/source"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("cloned", cloned),
		module.DefState("config_set", configSet),
		module.DefState("config_unset", configUnset),
		module.DefState("detached", detached),
		module.DefState("latest", latest),
		module.DefState("present", present),
	}
}

type account struct {
	User     string `salt:"user,default=None"`
	Password string `salt:"password,default=None"`
}

func (a account) repo(env *module.Env, dir, encoding string) git.Repo {
	return git.Repo{
		Env: env, Dir: dir, User: a.User, Password: a.Password, Encoding: encoding,
		IgnoreRetcode: true, Saltenv: env.DefaultSaltenv(),
	}
}

type access struct {
	Identity []string `salt:"identity,default=None"`
	git.HTTPS
}

// checkout is one run of a state on a clone. It gathers what has been done, for the result.
type checkout struct {
	git.Repo
	address git.Address
	origin  string // the state's name, without credentials
	done    []string
	changes *value.Dict
}

func newCheckout(repo git.Repo, name string) checkout {
	return checkout{Repo: repo, origin: git.Redact(name), changes: value.NewDict()}
}

// connect checks the target and the credentials. Salt's states differ in how they spell label.
func (c *checkout) connect(ctx context.Context, name string, a access, label string) (err error) {
	for _, identity := range a.Identity {
		identity = module.ExpandUser(ctx, c.Env, identity)
		if !filepath.IsAbs(identity) && source.Parse(identity).Scheme != source.Salt {
			return module.Errorf("%s '%s' is not an absolute path", label, identity)
		}
		c.Identities = append(c.Identities, identity)
	}
	if pypath.IsFile(c.Dir) {
		return module.Errorf("Target '%s' exists and is a regular file, cannot proceed", c.Dir)
	}
	if strings.HasPrefix(name, "-") {
		return module.Errorf("'%s' is not a repository's URL", c.origin)
	}
	c.address, err = a.Address(name)
	c.Login = c.address.Login
	return err
}

func (c *checkout) note(format string, args ...any) {
	c.done = append(c.done, fmt.Sprintf(format, args...))
}

func sentences(parts []string) string {
	if len(parts) > 1 {
		return strings.Join(parts, ". ") + "."
	}
	return strings.Join(parts, "")
}

func (c *checkout) pending(format string, args ...any) (module.Result, error) {
	return module.Pending(fmt.Sprintf(format, args...), c.changes), nil
}

// finish turns an error into a failure that says what was done before it.
func (c *checkout) finish(result module.Result, err error) (module.Result, error) {
	if err != nil {
		result = module.Failed(git.Reason(err))
		if len(c.done) > 0 {
			result.Comment += "\n\nChanges already made: " + sentences(c.done)
		}
	}
	return result.WithChanges(c.changes), nil
}

// explain puts words before git's complaint.
func explain(prefix string, err error) error {
	if err == nil {
		return nil
	}
	return module.Errorf("%s%s", prefix, git.Reason(err))
}

func (c *checkout) exists(ctx context.Context, marker string) bool {
	return pypath.IsDir(filepath.Join(c.Dir, marker)) || c.IsWorktree(ctx)
}

func (c *checkout) commit(ctx context.Context, rev string) string {
	return c.Ask(ctx, "rev-parse", "--verify", "--quiet", rev+"^{commit}")
}

func (c *checkout) currentBranch(ctx context.Context) string {
	return c.Ask(ctx, "rev-parse", "--abbrev-ref", "HEAD")
}

func (c *checkout) updateSubmodules(ctx context.Context) error {
	return explain("Failed to update submodules: ", c.Do(ctx, "submodule", "update", "--init", "--recursive"))
}

// makeRoom empties the target if force allows it. In a dry run it only returns the comment for that.
func (c *checkout) makeRoom(force bool) (forecast string, err error) {
	if !pypath.IsDir(c.Dir) {
		return "", nil
	}
	entries, err := os.ReadDir(c.Dir)
	if err == nil && force {
		_, err = host.FollowLinks(filepath.Clean(c.Dir))
	}
	switch {
	case err != nil || !force && len(entries) == 0:
		return "", err
	case !force:
		return "", module.Errorf("Target '%s' exists, is non-empty and is not a git repository. Set the 'force_clone' option "+
			"to True to remove this directory's contents and proceed with cloning the remote repository", c.Dir)
	case c.Env.Test:
		return fmt.Sprintf("Target directory %[1]s exists. Since force_clone=True, the contents of %[1]s would be deleted, "+
			"and %[2]s would be cloned into this directory.", c.Dir, c.origin), nil
	}
	for _, entry := range entries {
		path := filepath.Join(c.Dir, entry.Name())
		if err := os.RemoveAll(path); err != nil {
			return "", module.Errorf("Unable to remove\n  %s\n    %s", path, module.OSErrorText(err))
		}
	}
	c.changes.Set("forced clone", true)
	return "", nil
}

// refspecs fetches the matching branches of a remote, and its tags even if they have moved.
func refspecs(remote, branches, tags string) []string {
	return []string{"refs/heads/" + branches + ":refs/remotes/" + remote + "/" + branches, "+refs/tags/" + tags + ":refs/tags/" + tags}
}

func isHash(rev string) bool {
	return len(rev) <= 40 && strings.Trim(rev, "0123456789abcdefABCDEF") == ""
}

func short(hash string) string {
	if hash == "" {
		return "None"
	}
	return hash[:min(len(hash), 7)]
}

func oldAndNew(before, after string) *value.Dict {
	return value.DictOf("old", value.StrOrNone(before), "new", value.StrOrNone(after))
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// given leaves out the empty words.
func given(args ...string) (kept []string) {
	for _, arg := range args {
		if arg != "" {
			kept = append(kept, arg)
		}
	}
	return kept
}
