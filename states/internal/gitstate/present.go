package gitstate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type presentArgs struct {
	Name           string      `salt:"name"`
	Force          bool        `salt:"force,default=False"`
	Bare           bool        `salt:"bare,default=True"`
	Template       value.Value `salt:"template,default=None"`
	SeparateGitDir string      `salt:"separate_git_dir,default=None"`
	Shared         value.Value `salt:"shared,default=None"`
	account
	OutputEncoding string `salt:"output_encoding,default=None"`
}

// present makes sure that a folder is a repository, by default a bare one.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	c := newCheckout(a.repo(env, a.Name, a.OutputEncoding), a.Name)
	if a.Bare && pypath.IsFile(filepath.Join(a.Name, "HEAD")) || !a.Bare && c.exists(ctx, ".git") {
		return module.Unchanged(""), nil
	}
	kind := choose(a.Bare, "bare repository", "repository")
	entries, err := os.ReadDir(a.Name)
	replace := a.Force && err == nil
	switch {
	case len(entries) > 0 && !a.Force:
		return module.Failedf("Target '%s' exists, is non-empty, and is not a git repository. Set the 'force' option to True "+
			"to remove this directory's contents and proceed with initializing a repository", a.Name), nil
	case env.Test && replace:
		return module.Pending(fmt.Sprintf("Target directory %[1]s exists. Since force=True, the contents of %[1]s would be deleted, "+
			"and a %[2]s would be initialized in its place.", a.Name, kind), value.DictOf("new", a.Name, "forced init", true)), nil
	case env.Test:
		return module.Pending("New "+kind+" would be created", value.DictOf("new", a.Name)), nil
	case replace:
		if err := os.RemoveAll(a.Name); err != nil {
			return module.Failedf("Unable to remove %s: %s", a.Name, module.OSErrorText(err)), nil
		}
		c.changes.Set("forced init", true)
	}
	if _, err := env.Call(ctx, "git.init", a.Name, a.Bare, a.Template, a.SeparateGitDir, a.Shared,
		module.Kw("user", a.User, "password", a.Password, "output_encoding", a.OutputEncoding)); err != nil {
		return c.finish(module.Result{}, err)
	}
	c.note("Initialized %s in %s", kind, a.Name)
	if value.Truth(a.Template) {
		c.note("Template directory set to %s", value.String(a.Template))
	}
	if a.SeparateGitDir != "" {
		c.note("Gitdir set to %s", a.SeparateGitDir)
	}
	c.changes.Set("new", a.Name)
	return module.Changed(sentences(c.done), c.changes), nil
}

type clonedArgs struct {
	Name   string `salt:"name"`
	Target string `salt:"target"`
	Branch string `salt:"branch,default=None"`
	account
	access
	OutputEncoding string `salt:"output_encoding,default=None"`
}

// cloned clones a repository once, and keeps it on a branch. It never fetches.
func cloned(ctx context.Context, env *module.Env, a clonedArgs) (module.Result, error) {
	if !filepath.IsAbs(a.Target) {
		return module.Failed("'target' path must be absolute"), nil
	}
	c := newCheckout(a.repo(env, a.Target, a.OutputEncoding), a.Name)
	if err := c.connect(ctx, a.Name, a.access, "Identity"); err != nil {
		return c.finish(module.Result{}, err)
	}
	if pypath.Exists(a.Target) {
		return c.finish(c.keepOn(ctx, a.Branch))
	}
	where := a.Target + choose(a.Branch != "", " with branch '"+a.Branch+"'", "")
	changes := value.DictOf("new", c.origin+" => "+a.Target)
	if env.Test {
		return module.Pending(c.origin+" would be cloned to "+where, changes), nil
	}
	if err := c.In("").Clone(ctx, c.address, a.Target, given(choose(a.Branch != "", "--branch", ""), a.Branch)...); err != nil {
		return c.finish(module.Result{}, explain("Clone failed: ", err))
	}
	return module.Changed(c.origin+" cloned to "+where, changes), nil
}

func (c *checkout) keepOn(ctx context.Context, branch string) (module.Result, error) {
	if err := c.Do(ctx, "status", "-z", "--porcelain"); err != nil {
		return module.Failed(err.Error()), nil //nolint:nilerr // the comment keeps the command line
	}
	current := c.currentBranch(ctx)
	if branch == "" || branch == current {
		return module.Unchanged("Repository already exists at " + c.Dir + choose(branch != "", " and is checked out to branch '"+branch+"'", "")), nil
	}
	if !c.Env.Test {
		args := []string{"checkout", branch}
		if c.commit(ctx, branch) == "" {
			args = []string{"checkout", "-b", branch, "origin/" + branch}
		}
		if err := c.Merged().Do(ctx, args...); err != nil {
			return module.Failedf("Failed to change branch to '%s': %v", branch, err), nil
		}
	}
	c.changes.Set("branch", oldAndNew(current, branch))
	if c.Env.Test {
		return c.pending("Branch would be changed to '%s'", branch)
	}
	return module.Changed(fmt.Sprintf("Branch changed to '%s'", branch), c.changes), nil
}
