package gitstate

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/value"
)

type detachedArgs struct {
	Name   string `salt:"name"`
	Rev    string `salt:"rev"`
	Target string `salt:"target"`
	Remote string `salt:"remote,default=origin"`
	account
	ForceClone    bool `salt:"force_clone,default=False"`
	ForceCheckout bool `salt:"force_checkout,default=False"`
	FetchRemote   bool `salt:"fetch_remote,default=True"`
	HardReset     bool `salt:"hard_reset,default=False"`
	Submodules    bool `salt:"submodules,default=False"`
	access
	OutputEncoding string      `salt:"output_encoding,default=None"`
	Kwargs         *value.Dict `salt:"**kwargs"`
}

// detaching is one run of git.detached.
type detaching struct {
	checkout
	args detachedArgs
	head string // before the run
}

// detached clones a repository if need be, and checks out a commit, tag or branch with a detached HEAD.
func detached(ctx context.Context, env *module.Env, a detachedArgs) (module.Result, error) {
	switch invalid := git.InvalidKeywords(a.Kwargs); {
	case invalid != "":
		return module.Failed(invalid), nil
	case a.Rev == "":
		return module.Failed("'' is not a valid value for the 'rev' argument"), nil
	case !filepath.IsAbs(a.Target):
		return module.Failedf("Target '%s' is not an absolute path", a.Target), nil
	case isHash(a.Rev):
		a.Rev = strings.ToLower(a.Rev)
	}
	d := &detaching{checkout: newCheckout(a.repo(env, a.Target, a.OutputEncoding), a.Name), args: a}
	return d.finish(d.run(ctx))
}

func (d *detaching) run(ctx context.Context) (module.Result, error) {
	if err := d.connect(ctx, d.args.Name, d.args.access, "Identity"); err != nil {
		return module.Result{}, err
	}
	steps := []func(context.Context) (forecast string, err error){d.clone, d.fetch, d.moveHead}
	if d.exists(ctx, ".git") {
		d.head, steps[0] = d.commit(ctx, "HEAD"), d.setRemote
	}
	for _, step := range steps {
		if forecast, err := step(ctx); err != nil || forecast != "" {
			return module.Pending(forecast, nil), err
		}
	}
	if d.args.Submodules && !d.Env.Test {
		if err := d.updateSubmodules(ctx); err != nil {
			return module.Result{}, err
		}
		d.note("Submodules were updated")
	}
	if !d.changes.Has("HEAD") {
		d.note("Already checked out at correct revision")
	}
	return module.Changed(sentences(d.done), d.changes), nil
}

func (d *detaching) clone(ctx context.Context) (string, error) {
	if forecast, err := d.makeRoom(d.args.ForceClone); err != nil || d.Env.Test {
		return cmp.Or(forecast, "Repository "+d.origin+" would be cloned to "+d.Dir), err
	}
	if err := d.In("").Clone(ctx, d.address, d.Dir, "--no-checkout", "--origin", d.args.Remote); err != nil {
		return "", err
	}
	d.note("%s cloned to %s", d.origin, d.Dir)
	return "", nil
}

func (d *detaching) hasCommit(ctx context.Context) bool {
	return d.head != "" && isHash(d.args.Rev) && d.commit(ctx, d.args.Rev) != ""
}

func (d *detaching) setRemote(ctx context.Context) (string, error) {
	remote := d.args.Remote
	remotes, err := d.Remotes(ctx, false)
	current := remotes.GetDict(remote).GetStr("fetch")
	switch {
	case err != nil || d.hasCommit(ctx) || git.ParseAddress(current).URL == d.address.URL:
		return "", err
	case d.Env.Test:
		return "Remote " + remote + " would be set to " + d.origin, nil
	}
	if err := d.SetRemote(ctx, remote, d.address); err != nil {
		return "", err
	}
	d.note("Remote %s updated from '%s' to '%s'", remote, cmp.Or(git.Redact(current), "None"), d.origin)
	return "", nil
}

func (d *detaching) fetch(ctx context.Context) (string, error) {
	remote := d.args.Remote
	if !d.args.FetchRemote || d.hasCommit(ctx) {
		return "", nil
	}
	if d.Env.Test {
		return "Repository remote " + remote + " would be fetched", nil
	}
	changes, err := d.Fetch(ctx, true, append([]string{remote}, refspecs(remote, "*", "*")...)...)
	if err != nil {
		return "", module.Errorf("Fetch failed:\n\n%v", err)
	}
	if changes.Len() > 0 {
		d.note("Remote %s was fetched, resulting in updated refs", remote)
	}
	return "", nil
}

// find returns the hash that rev names, which may be short or that of a tag, and its commit.
func (d *detaching) find(ctx context.Context) (id, commit string) {
	rev := d.args.Rev
	if isHash(rev) {
		return rev, d.commit(ctx, rev)
	}
	for _, prefix := range []string{"refs/remotes/" + d.args.Remote + "/", "refs/tags/"} {
		if id := d.Ask(ctx, "rev-parse", "--verify", "--quiet", prefix+rev); id != "" {
			return id, d.commit(ctx, id)
		}
	}
	return "", ""
}

func (d *detaching) moveHead(ctx context.Context) (string, error) {
	id, commit := d.find(ctx)
	if commit == "" {
		d.done = nil // Salt does not list them here
		return "", module.Errorf("Revision '%s' does not exist", d.args.Rev)
	}
	if d.args.HardReset {
		if d.Env.Test {
			return "Hard reset to HEAD would be performed on " + d.Dir, nil
		}
		if err := d.Do(ctx, "reset", "--hard", "HEAD"); err != nil {
			return "", err
		}
		d.note("Repository was reset to HEAD before checking out revision")
	}
	if commit == d.head {
		return "", nil
	}
	if d.Env.Test {
		d.changes.Set("HEAD", oldAndNew(d.head, id))
		return "Commit ID " + id + " would be checked out at " + d.Dir, nil
	}
	if err := d.Do(ctx, given("checkout", choose(d.args.ForceCheckout, "--force", ""), commit)...); err != nil {
		return "", err
	}
	d.note("Commit ID %s was checked out at %s", id, d.Dir)
	d.changes.Set("HEAD", oldAndNew(d.head, commit))
	return "", nil
}
