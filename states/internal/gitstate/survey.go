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

// A move says how the branch gets to the wanted revision, in the word that comments use.
type move string

const (
	unknownMove move = "updated" // until the revision has been fetched
	fastForward move = "fast-forwarded"
	hardReset   move = "hard-reset"
)

// update is git.latest on a clone that exists.
type update struct {
	*following
	head, branch string
	base         string // where the branch to be used stands
	baseUpstream string
	newBranch    bool // the branch to be used does not exist yet
	tags         []string
	fetchURL     string
	dirty        bool
	fetched      bool // the wanted revision is here, under the right name
	move         move
}

func (u *update) switching() bool { return u.args.Branch != "" && u.args.Branch != u.branch }

func (u *update) mayReset() bool { return value.Truth(u.args.ForceReset) }

// headStays reports whether update_head=False holds back a change.
func (u *update) headStays() bool { return !u.isWanted(u.head) && !u.args.UpdateHead && !u.switching() }

func (u *update) survey(ctx context.Context) error {
	branches, err := u.RefNames(ctx, "refs/heads/")
	if err != nil {
		return err
	}
	if u.tags, err = u.RefNames(ctx, "refs/tags/"); err != nil {
		return err
	}
	u.head, u.branch = u.commit(ctx, "HEAD"), u.currentBranch(ctx)
	if !u.args.Bare && u.kind == noRev && u.head != "" {
		return module.Errorf("Remote repository is empty, cannot update from a non-empty to an empty repository")
	}
	u.newBranch = u.switching() && !slices.Contains(branches, u.args.Branch)
	switch {
	case u.newBranch:
		u.base, u.baseUpstream = u.wanted, u.upstreamOf(ctx, u.branch)
	case u.switching():
		u.base, u.baseUpstream = u.commit(ctx, "refs/heads/"+u.args.Branch), u.upstreamOf(ctx, u.args.Branch)
	default:
		u.base, u.baseUpstream = u.head, u.upstreamOf(ctx, u.branch)
	}
	remotes, err := u.Remotes(ctx, false)
	u.fetchURL = remotes.GetDict(u.args.Remote).GetStr("fetch")
	u.dirty = !u.args.Bare && u.head != "" && git.Code(u.Do(ctx, "diff", "--quiet", "HEAD", "--")) == 1
	return err
}

// findWanted works out whether a fetch is needed.
func (u *update) findWanted(ctx context.Context) error {
	switch {
	case u.kind == noRev || u.commit(ctx, u.wanted) == "":
	case u.kind == branchRev:
		u.fetched = u.fetchURL != "" && u.commit(ctx, u.upstream) == u.wanted
	case u.kind != tagRev:
		u.fetched = true
	case slices.Contains(u.tags, u.args.Rev):
		local := u.commit(ctx, u.args.Rev)
		if u.fetched = local == u.wanted; !u.fetched && !u.mayReset() {
			return module.Errorf("'%s' is a tag, but the remote SHA1 for this tag (%s) doesn't match the local SHA1 (%s). "+
				"Set 'force_reset' to True to force this update.", u.args.Rev, short(u.wanted), short(local))
		}
	}
	return nil
}

func (u *update) ancestry(ctx context.Context) move {
	if u.base == "" || u.Do(ctx, "merge-base", "--is-ancestor", u.base, u.wanted) == nil {
		return fastForward
	}
	return hardReset
}

func (u *update) notFastForward() error {
	message := "Repository would be updated "
	if u.dirty && short(u.base) != short(u.wanted) {
		message += "from " + short(u.base) + " "
	}
	message += "to " + short(u.wanted)
	if u.switching() {
		message += fmt.Sprintf(" (after checking out local branch '%s')", u.args.Branch)
	}
	message += choose(u.dirty,
		", but there are uncommitted changes. Set 'force_reset' to True (or 'remote-changes') to force this update and discard these changes.",
		", but this is not a fast-forward merge. Set 'force_reset' to True to force this update.")
	switch rev := u.args.Rev; {
	case u.args.Branch != "":
	case rev != "HEAD" && rev != u.branch:
		message += fmt.Sprintf(" The desired rev (%[1]s) differs from the name of the local branch (%[2]s), if the desired rev is a "+
			"branch name then a forced update could possibly be avoided by setting the 'branch' argument to '%[1]s' instead.", rev, u.branch)
	case rev == "HEAD" && u.defaultBranch != "" && u.defaultBranch != u.branch:
		message += fmt.Sprintf(" The default remote branch (%[1]s) differs from the local branch (%[2]s). This could be caused by "+
			"changing the default remote branch, or if the local branch was manually changed. Rather than forcing an update, it "+
			"may be advisable to set the 'branch' argument to '%[1]s' instead. To ensure that this state follows the '%[1]s' "+
			"branch instead of the remote HEAD, set the 'rev' argument to '%[1]s'.", u.defaultBranch, u.branch)
	}
	return module.Errorf("%s", message)
}

func (u *update) upToDate(remark string) module.Result {
	comment := fmt.Sprintf("Repository %s is up-to-date%s", u.Dir, remark)
	if len(u.done) > 0 {
		comment += "\n\nChanges " + choose(u.Env.Test, "that would be ", "") + "made: " + sentences(u.done)
	}
	return module.Unchanged(comment)
}

func (u *update) headNotUpdated() module.Result {
	return module.Unchanged(fmt.Sprintf("%s is already present and local HEAD (%s) does not match, but update_head=False. "+
		"HEAD has not been updated locally.", strings.Replace(u.place(), "remote HEAD", "Remote head", 1), short(u.head)))
}

func (u *update) shownFetchURL() string { return value.String(value.StrOrNone(git.Redact(u.fetchURL))) }

// forecast is the result of a dry run.
func (u *update) forecast() module.Result {
	moves := !u.isWanted(u.head)
	if git.ParseAddress(u.fetchURL).URL != u.address.URL {
		u.forecastNewRemote(moves && u.args.UpdateHead)
	} else {
		u.forecastBranch(moves)
	}
	switch {
	case u.changes.Len() > 0:
		return module.Pending(sentences(u.done), u.changes)
	case moves && !u.args.UpdateHead:
		return module.Unchanged(sentences(u.done))
	}
	return u.upToDate("")
}

func (u *update) forecastNewRemote(moves bool) {
	u.note("Remote '%s' would be changed from %s to %s", u.args.Remote, u.shownFetchURL(), u.address)
	if !u.fetched {
		u.note("Remote would be fetched")
	}
	if moves {
		u.changes.Set("revision", oldAndNew(u.head, u.wanted))
		if u.move == hardReset {
			u.changes.Set("forced update", true)
		}
		u.note("Repository would be %s to %s", u.move, short(u.wanted))
	}
}

func (u *update) forecastBranch(moves bool) {
	if !u.fetched {
		u.note("Remote '%s' would be fetched", u.args.Remote)
	}
	if moves && !u.headStays() {
		u.changes.Set("revision", oldAndNew(u.head, u.wanted))
	}
	switch {
	case u.newBranch:
		u.note("New branch '%s' would be checked out, with %s as a starting point", u.args.Branch, u.place())
		if u.upstream != "" {
			u.note("Tracking branch would be set to %s", u.upstream)
		}
	case u.switching():
		u.note("Branch '%s' would be checked out and %s to %s", u.args.Branch, u.move, short(u.wanted))
	case u.headStays():
		u.note("Local HEAD (%s) does not match %s but update_head=False, HEAD would not be updated locally", short(u.head), u.place())
	case moves:
		u.note("Repository would be %s from %s to %s", choose(u.fetched, string(u.move), string(unknownMove)), short(u.head), short(u.wanted))
	}
	if action, _ := u.tracking(u.baseUpstream); action != "" {
		u.note("Tracking branch would be %s", action)
	}
}
