package gitstate

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/value"
)

type latestArgs struct {
	Name   string `salt:"name"`
	Target string `salt:"target"`
	Rev    string `salt:"rev,default=HEAD"`
	Branch string `salt:"branch,default=None"`
	account
	UpdateHead    bool        `salt:"update_head,default=True"`
	ForceCheckout bool        `salt:"force_checkout,default=False"`
	ForceClone    bool        `salt:"force_clone,default=False"`
	ForceFetch    bool        `salt:"force_fetch,default=False"`
	ForceReset    value.Value `salt:"force_reset,default=False"`
	Submodules    bool        `salt:"submodules,default=False"`
	Bare          bool        `salt:"bare,default=False"`
	Mirror        bool        `salt:"mirror,default=False"`
	Remote        string      `salt:"remote,default=origin"`
	FetchTags     bool        `salt:"fetch_tags,default=True"`
	SyncTags      bool        `salt:"sync_tags,default=True"`
	Depth         string      `salt:"depth,default=None"`
	access
	RefspecBranch  string      `salt:"refspec_branch,default=*"`
	RefspecTag     string      `salt:"refspec_tag,default=*"`
	OutputEncoding string      `salt:"output_encoding,default=None"`
	Kwargs         *value.Dict `salt:"**kwargs"`
}

const onRemoteChanges = value.Str("remote-changes")

type revKind int

const (
	noRev   revKind = iota // a bare clone, or an empty remote
	headRev                // the remote's HEAD
	branchRev
	tagRev
	hashRev
)

// following is one run of git.latest.
type following struct {
	checkout
	args latestArgs

	// What rev stands for on the remote.
	kind          revKind
	wanted        string // its hash, which for a hashRev may be short
	upstream      string // the branch to track, for a branchRev
	defaultBranch string
	remoteHasHead bool
}

// latest clones a repository, and from then on keeps it at a revision of the remote. It discards neither commits nor
// uncommitted changes unless one of the force arguments says so.
func latest(ctx context.Context, env *module.Env, a latestArgs) (module.Result, error) {
	a.Bare = a.Bare || a.Mirror
	f := &following{checkout: newCheckout(a.repo(env, a.Target, a.OutputEncoding), a.Name), args: a}
	return f.finish(f.run(ctx))
}

func (f *following) run(ctx context.Context) (module.Result, error) {
	if err := f.args.check(); err != nil {
		return module.Result{}, err
	}
	if err := f.connect(ctx, f.args.Name, f.args.access, "identity"); err != nil {
		return module.Result{}, err
	}
	if err := f.resolve(ctx); err != nil {
		return module.Result{}, err
	}
	if f.exists(ctx, choose(f.args.Bare, "refs", ".git")) {
		return (&update{following: f}).run(ctx)
	}
	return f.clone(ctx)
}

func (a latestArgs) check() error {
	switch invalid := git.InvalidKeywords(a.Kwargs); {
	case invalid != "":
		return module.Errorf("%s", invalid)
	case a.Remote == "":
		return module.Errorf("'remote' argument is required")
	case a.Target == "":
		return module.Errorf("'target' argument is required")
	case a.Rev == "":
		return module.Errorf("'' is not a valid value for the 'rev' argument")
	case !value.Contains([]value.Value{value.True, value.False, onRemoteChanges}, a.ForceReset):
		return module.Errorf("'force_reset' must be one of True, False, or 'remote-changes'")
	case !filepath.IsAbs(a.Target):
		return module.Errorf("target '%s' is not an absolute path", a.Target)
	case a.Rev != "HEAD" && a.Bare:
		return module.Errorf("'rev' is not compatible with the 'mirror' and 'bare' arguments")
	}
	return nil
}

// resolve asks the remote what rev stands for.
func (f *following) resolve(ctx context.Context) error {
	refs, err := f.In("").RemoteRefs(ctx, f.address.URL)
	if err != nil {
		return explain("Failed to check remote refs: ", err)
	}
	f.remoteHasHead = refs.Has("HEAD")
	for name, hash := range refs.Fields() {
		if branch, isBranch := strings.CutPrefix(name, "refs/heads/"); isBranch && hash == refs.Get("HEAD") {
			f.defaultBranch = branch
			break
		}
	}
	switch rev := f.args.Rev; {
	case f.args.Bare || rev == "HEAD" && !f.remoteHasHead:
	case rev == "HEAD":
		f.kind, f.wanted = headRev, refs.GetStr("HEAD")
	case refs.Has("refs/heads/" + rev):
		f.kind, f.wanted, f.upstream = branchRev, refs.GetStr("refs/heads/"+rev), f.args.Remote+"/"+rev
	case refs.Has("refs/tags/" + rev + "^{}"):
		f.kind, f.wanted = tagRev, refs.GetStr("refs/tags/"+rev+"^{}")
	case refs.Has("refs/tags/" + rev):
		f.kind, f.wanted = tagRev, refs.GetStr("refs/tags/"+rev)
	case isHash(rev):
		f.args.Rev = strings.ToLower(rev)
		f.kind, f.wanted = hashRev, f.args.Rev
	}
	if f.args.Depth != "" && f.kind != branchRev && f.kind != tagRev {
		return module.Errorf("When 'depth' is used, 'rev' must be set to the name of a branch or tag on the remote repository")
	}
	if f.kind == noRev && f.args.Rev != "HEAD" {
		return module.Errorf("No revision matching '%s' exists in the remote repository", f.args.Rev)
	}
	return nil
}

// place names the wanted revision in comments.
func (f *following) place() string {
	if f.kind == hashRev {
		return short(f.wanted)
	}
	return fmt.Sprintf("%s (%s)", choose(f.kind == headRev, "remote HEAD", f.startingPoint()), short(f.wanted))
}

// startingPoint is what a new local branch is made from.
func (f *following) startingPoint() string {
	if f.kind == headRev {
		return f.wanted
	}
	return choose(f.kind == branchRev, f.upstream, f.args.Rev)
}

func (f *following) isWanted(hash string) bool {
	return hash == f.wanted || f.kind == hashRev && strings.HasPrefix(hash, f.wanted)
}

func (f *following) upstreamOf(ctx context.Context, branch string) string {
	if branch == "" {
		return ""
	}
	return f.Ask(ctx, "rev-parse", "--abbrev-ref", branch+"@{upstream}")
}

// tracking says what must happen to a branch's upstream, in words that follow "was" or "would be", and how to do it.
func (f *following) tracking(current string) (action string, args []string) {
	switch {
	case f.kind == headRev || current == f.upstream:
		return "", nil
	case f.upstream == "":
		return "unset", []string{"branch", "--unset-upstream"}
	}
	return choose(current == "", "set to ", "updated to ") + f.upstream, []string{"branch", "--set-upstream-to", f.upstream}
}

func (f *following) track(ctx context.Context, current string) error {
	action, args := f.tracking(current)
	if action == "" {
		return nil
	}
	return f.step(ctx, "Tracking branch was "+action, args...)
}

// step runs git, and notes what it did.
func (f *following) step(ctx context.Context, comment string, args ...string) error {
	if err := f.Do(ctx, args...); err != nil {
		return err
	}
	f.note("%s", comment)
	return nil
}

const branchAdvice = "If you are unable to fix the remote repository, you can work around this by setting the 'branch' " +
	"argument (which will ensure that the named branch is created if it does not already exist)."

func (f *following) clone(ctx context.Context) (module.Result, error) {
	a := f.args
	forecast, err := f.makeRoom(a.ForceClone)
	if err != nil {
		return module.Result{}, err
	}
	if f.Env.Test {
		f.changes.Set("new", f.origin+" => "+f.Dir)
		if forecast == "" {
			return f.pending("Repository %s would be cloned to %s", f.origin, f.Dir)
		}
		f.changes.Set("forced clone", true)
		return f.pending("%s", forecast)
	}
	options := given(choose(a.Mirror, "--mirror", choose(a.Bare, "--bare", "")), choose(a.Remote != "origin", "--origin="+a.Remote, ""))
	if a.Depth != "" {
		options = append(options, "--depth", a.Depth, "--branch", a.Rev)
	}
	if err := f.In("").Clone(ctx, f.address, f.Dir, options...); err != nil {
		return module.Result{}, explain("Clone failed: ", err)
	}
	f.changes.Set("new", f.origin+" => "+f.Dir)
	f.note("%s cloned to %s%s", f.origin, f.Dir, choose(a.Mirror, " as mirror", choose(a.Bare, " as bare repository", "")))
	if f.kind != noRev {
		if err := f.positionClone(ctx); err != nil {
			return module.Result{}, err
		}
	}
	if head := f.commit(ctx, "HEAD"); head != "" {
		f.changes.Set("revision", oldAndNew("", head))
	}
	return module.Changed(sentences(f.done), f.changes), nil
}

// positionClone puts a new clone on the wanted branch and revision.
func (f *following) positionClone(ctx context.Context) error {
	branches, err := f.RefNames(ctx, "refs/heads/")
	if branch := f.args.Branch; err == nil && branch != "" && !slices.Contains(branches, branch) {
		comment := fmt.Sprintf("Branch '%s' checked out, with %s as a starting point", branch, f.place())
		err = f.step(ctx, comment, "checkout", "-b", branch, f.startingPoint())
	}
	if err != nil {
		return err
	}
	branch := f.currentBranch(ctx)
	if branch == "" && !f.remoteHasHead {
		return module.Errorf("Remote HEAD refers to a ref that does not exist. This can happen when the default branch on " +
			"the remote repository is renamed or deleted. " + branchAdvice)
	}
	if !f.isWanted(f.commit(ctx, "HEAD")) {
		err = f.step(ctx, "Repository was reset to "+f.place(), "reset", "--hard", f.wanted)
	}
	if err == nil {
		err = f.track(ctx, f.upstreamOf(ctx, branch))
	}
	if err == nil && f.args.Submodules {
		err = f.updateSubmodules(ctx)
	}
	return err
}
