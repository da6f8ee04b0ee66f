package gitstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/value"
)

func (u *update) run(ctx context.Context) (module.Result, error) {
	if err := u.survey(ctx); err != nil {
		return module.Result{}, err
	}
	if u.kind == noRev {
		return u.fetchBare(ctx)
	}
	if u.dirty && u.isWanted(u.head) {
		if !value.Equal(u.args.ForceReset, value.True) {
			return u.upToDate(", but with uncommitted changes. Set 'force_reset' to True to purge uncommitted changes."), nil
		}
		if u.Env.Test {
			u.changes.Set("forced update", true)
			return u.pending("%s is up-to-date, but with uncommitted changes. Since 'force_reset' is set to True, these local changes "+
				"would be reset. To only reset when there are changes in the remote repository, set 'force_reset' to 'remote-changes'.", u.Dir)
		}
	}
	if err := u.findWanted(ctx); err != nil {
		return module.Result{}, err
	}
	switch u.move = unknownMove; {
	case u.fetched && u.headStays():
		return u.headNotUpdated(), nil
	case u.dirty && u.args.ForceReset != onRemoteChanges:
		u.move = hardReset
	case u.fetched:
		u.move = u.ancestry(ctx)
	}
	if u.move == hardReset && !u.mayReset() {
		return module.Result{}, u.notFastForward()
	}
	if u.Env.Test {
		return u.forecast(), nil
	}
	return u.apply(ctx)
}

func (u *update) apply(ctx context.Context) (module.Result, error) {
	for _, step := range []func(context.Context) error{u.setRemote, u.catchUp} {
		if err := step(ctx); err != nil {
			return module.Result{}, err
		}
	}
	if u.headStays() {
		return u.headNotUpdated(), nil
	}
	if u.move == hardReset && !u.mayReset() {
		return module.Result{}, u.notFastForward()
	}
	for _, step := range []func(context.Context) error{u.switchBranch, u.discard, u.retrack, u.advance} {
		if err := step(ctx); err != nil {
			return module.Result{}, err
		}
	}
	if u.args.Submodules {
		if err := u.updateSubmodules(ctx); err != nil {
			return module.Result{}, err
		}
	}
	return u.conclude(ctx)
}

func (u *update) conclude(ctx context.Context) (module.Result, error) {
	head := u.commit(ctx, "HEAD")
	switch {
	case !u.args.Bare && !u.isWanted(head):
		return module.Result{}, module.Errorf("Failed to update repository")
	case head == u.head:
		return u.upToDate(""), nil
	}
	u.changes.Set("revision", oldAndNew(u.head, head))
	return module.Changed(sentences(u.done), u.changes), nil
}

func (u *update) setRemote(ctx context.Context) error {
	remote := u.args.Remote
	if git.ParseAddress(u.fetchURL).URL == u.address.URL {
		if u.fetchURL != u.address.URL { // Salt has left credentials in it
			if err := u.Do(ctx, "remote", "set-url", remote, u.address.URL); err != nil {
				return err
			}
		}
		return u.Remember(ctx, u.address)
	}
	if err := u.SetRemote(ctx, remote, u.address); err != nil {
		return err
	}
	if u.fetchURL == "" {
		u.note("Remote '%s' set to %s", remote, u.address)
		u.changes.Set("new", u.origin+" => "+remote)
	} else {
		u.note("Remote '%s' changed from %s to %s", remote, u.shownFetchURL(), u.address)
	}
	return nil
}

func (u *update) fetch(ctx context.Context) (updated bool, err error) {
	args := []string{u.args.Remote}
	if u.args.FetchTags {
		args = append(args, refspecs(u.args.Remote, u.args.RefspecBranch, u.args.RefspecTag)...)
	}
	changes, err := u.Fetch(ctx, u.args.ForceFetch, args...)
	return changes.Len() > 0, explain("Fetch failed. Set 'force_fetch' to True to force the fetch if the failure was due to "+
		"not being able to fast-forward. Output of the fetch command follows:\n\n", err)
}

func (u *update) fetchBare(ctx context.Context) (module.Result, error) {
	if u.args.Bare && u.Env.Test {
		u.note("Bare repository at %s would be fetched", u.Dir)
	} else if u.args.Bare {
		updated, err := u.fetch(ctx)
		if err != nil {
			return module.Result{}, err
		}
		u.note("Bare repository at %s was fetched%s", u.Dir, choose(updated, ", resulting in updated refs", ""))
	}
	return u.conclude(ctx)
}

// catchUp fetches if the wanted revision or any tag is missing, and then decides on the move.
func (u *update) catchUp(ctx context.Context) error {
	tagsDiffer, err := u.pruneTags(ctx)
	if err != nil || u.fetched && !tagsDiffer {
		return err
	}
	updated, err := u.fetch(ctx)
	u.recordNewTags(ctx) // a fetch that fails on a branch has still brought them
	if err != nil {
		return err
	}
	if updated {
		u.note("%s was fetched, resulting in updated refs", u.origin)
	}
	if err := u.Do(ctx, "rev-parse", u.wanted+"^{commit}"); err != nil {
		return module.Errorf("Fetch did not successfully retrieve rev '%s' from %s: %v", u.args.Rev, u.origin, err)
	}
	u.move = u.ancestry(ctx)
	return nil
}

func (u *update) recordNewTags(ctx context.Context) {
	tags, _ := u.RefNames(ctx, "refs/tags/") // only the report depends on it
	added := &value.Set{}
	for _, tag := range without(tags, u.tags) {
		if added.Add(value.Str(tag)) == nil {
			u.changes.Set("new_tags", added)
		}
	}
}

// without takes the sorted names in unwanted out of names.
func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(unwanted, name)
		return found
	})
}

// pruneTags deletes the tags that the remote lacks, if sync_tags says so, and reports whether the two sides differed.
func (u *update) pruneTags(ctx context.Context) (differ bool, err error) {
	refs, err := u.RemoteRefs(ctx, "--tags", "--refs", u.args.Remote)
	if err != nil {
		return false, err
	}
	var remote []string
	for name := range refs.Fields() {
		remote = append(remote, strings.TrimPrefix(name, "refs/tags/"))
	}
	slices.Sort(remote)
	slices.Sort(u.tags)
	if gone := without(u.tags, remote); u.args.SyncTags && len(gone) > 0 {
		comment := "The following tags were removed from the local checkout: " + strings.Join(gone, ", ")
		if err := u.step(ctx, comment, append([]string{"tag", "-d"}, gone...)...); err != nil {
			return false, err
		}
		u.changes.Set("deleted_tags", gone)
	}
	return !slices.Equal(u.tags, remote), nil
}

func (u *update) switchBranch(ctx context.Context) error {
	branch, force := u.args.Branch, choose(u.args.ForceCheckout, "--force", "")
	switch {
	case !u.switching():
		return nil
	case u.dirty && !u.args.ForceCheckout:
		return module.Errorf("Local branch '%s' has uncommitted changes. Set 'force_checkout' to True to discard them and proceed.", u.branch)
	case u.newBranch:
		comment := fmt.Sprintf("New branch '%s' was checked out, with %s as a starting point", branch, u.place())
		return u.step(ctx, comment, given("checkout", force, "-b", branch, u.startingPoint())...)
	}
	return u.step(ctx, fmt.Sprintf("'%s' was checked out", branch), given("checkout", force, branch, "--")...)
}

// discard drops the commits and changes that are in the way. By now force_reset is known to allow it.
func (u *update) discard(ctx context.Context) error {
	if u.move != hardReset && !u.dirty {
		return nil
	}
	if err := u.Do(ctx, "reset", "--hard", choose(u.move == hardReset, u.wanted, "HEAD")); err != nil {
		return err
	}
	if u.dirty {
		u.note("Uncommitted changes were discarded")
	}
	if u.move == hardReset {
		u.changes.Set("forced update", true)
		u.note("Repository was hard-reset to %s", u.place())
	}
	return nil
}

func (u *update) retrack(ctx context.Context) error {
	if action, _ := u.tracking(u.baseUpstream); action == "" || u.newBranch {
		return nil // git has seen to a new branch
	}
	if u.branch == "" && !u.switching() {
		return module.Errorf("Cannot set/unset upstream tracking branch, local HEAD refers to nonexistent branch. This may " +
			"have been caused by cloning a remote repository for which the default branch was renamed or deleted. " + branchAdvice)
	}
	return u.track(ctx, u.baseUpstream)
}

func (u *update) advance(ctx context.Context) error {
	switch {
	case u.move != fastForward || u.isWanted(u.base):
		return nil
	case u.kind == tagRev || u.kind == hashRev:
		return u.step(ctx, fmt.Sprintf("Repository was reset to %s (fast-forward)", u.args.Rev), "reset", "--hard", u.wanted)
	case u.Ask(ctx, "symbolic-ref", "--quiet", "HEAD") == "":
		return module.Errorf("Unable to fast-forward, HEAD is detached")
	}
	return u.step(ctx, "Repository was fast-forwarded to "+u.place(), "merge", "--ff-only", u.wanted)
}
