package gitmod

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type isWorktreeArgs struct {
	Cwd string `salt:"cwd"`
	account
	encoding
}

// isWorktree reports whether a folder is in a further checkout of some repository.
func isWorktree(ctx context.Context, env *module.Env, a isWorktreeArgs) (value.Value, error) {
	return value.Bool(common{account: a.account, encoding: a.encoding}.repo(ctx, env, a.Cwd).IsWorktree(ctx)), nil
}

type listWorktreesArgs struct {
	Cwd   string `salt:"cwd"`
	Stale bool   `salt:"stale,default=False"`
	account
	encoding
	keywords
	All bool `salt:"all,default=False"`
}

// listWorktrees describes the checkouts of a repository: those that exist, those that are stale, or all.
func listWorktrees(ctx context.Context, env *module.Env, a listWorktreesArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	if a.All && a.Stale {
		return nil, module.Errorf("'all' and 'stale' cannot both be set to True")
	}
	repo := common{account: a.account, encoding: a.encoding}.repo(ctx, env, a.Cwd)
	out, err := repo.Run(ctx, "worktree", "list", "--porcelain")
	trees := value.NewDict()
	for record := range strings.SplitSeq(out, "\n\n") {
		fields := map[string]string{}
		for line := range strings.SplitSeq(record, "\n") {
			key, rest, _ := strings.Cut(line, " ")
			fields[key] = rest
		}
		stale := !pypath.IsDir(fields["worktree"])
		if fields["HEAD"] == "" || stale != a.Stale && !a.All {
			continue
		}
		tree := value.DictOf("stale", stale, "HEAD", fields["HEAD"], "detached", fields["branch"] == "", "branch", value.None)
		if fields["branch"] != "" {
			tree.Set("branch", strings.TrimPrefix(fields["branch"], "refs/heads/"))
		} else if tags := repo.Ask(ctx, "tag", "--points-at", fields["HEAD"]); tags != "" {
			tree.Set("tags", strings.Fields(tags))
		}
		trees.Set(fields["worktree"], tree)
	}
	return trees, err
}

type worktreeAddArgs struct {
	Cwd          string `salt:"cwd"`
	WorktreePath string `salt:"worktree_path"`
	Ref          string `salt:"ref,default=None"`
	ResetBranch  bool   `salt:"reset_branch,default=None"`
	Force        bool   `salt:"force,default=None"`
	Detach       bool   `salt:"detach,default=False"`
	options
	common
	keywords
	Branch string `salt:"branch,default=None"`
}

// worktreeAdd makes a further checkout, on a new branch unless detach is set.
func worktreeAdd(ctx context.Context, env *module.Env, a worktreeAddArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	head := given("worktree", "add", cmp.Or(when(a.ResetBranch, "-B"), "-b"), cmp.Or(a.Branch, filepath.Base(a.WorktreePath)), when(a.Force, "--force"))
	if a.Detach && a.Branch != "" {
		return nil, module.Invalidf("Only one of 'branch' and 'detach' is allowed")
	} else if a.Detach {
		head = given("worktree", "add", "--detach")
	}
	return a.run(ctx, a.repo(ctx, env, a.Cwd).Merged(), head, a.WorktreePath, a.Ref)
}

type worktreePruneArgs struct {
	Cwd     string `salt:"cwd"`
	DryRun  bool   `salt:"dry_run,default=False"`
	Verbose bool   `salt:"verbose,default=True"`
	Expire  string `salt:"expire,default=None"`
	options
	common
}

// worktreePrune forgets the checkouts that no longer exist.
func worktreePrune(ctx context.Context, env *module.Env, a worktreePruneArgs) (value.Value, error) {
	head := given("worktree", "prune", when(a.DryRun, "--dry-run"), when(a.Verbose, "--verbose"), when(a.Expire != "", "--expire"), a.Expire)
	return a.run(ctx, a.repo(ctx, env, a.Cwd).Merged(), head)
}

type worktreeRmArgs struct {
	Cwd  string `salt:"cwd"`
	User string `salt:"user,default=None"`
	encoding
}

// worktreeRm deletes the folder of a further checkout, with any changes in it.
func worktreeRm(ctx context.Context, env *module.Env, a worktreeRmArgs) (value.Value, error) {
	repo := common{account: account{User: a.User}, encoding: a.encoding}.repo(ctx, env, a.Cwd)
	if !pypath.Exists(repo.Dir) {
		return nil, module.Errorf("%s does not exist", repo.Dir)
	}
	if !repo.IsWorktree(ctx) {
		return nil, module.Errorf("%s is not a git worktree", repo.Dir)
	}
	if err := os.RemoveAll(repo.Dir); err != nil {
		return nil, module.Errorf("Unable to remove %s: %s", repo.Dir, module.OSErrorText(err))
	}
	return value.True, nil
}
