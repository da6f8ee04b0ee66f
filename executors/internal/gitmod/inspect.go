package gitmod

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/value"
)

type cwdArgs struct {
	Cwd string `salt:"cwd"`
	common
}

// currentBranch returns the branch that is checked out, or HEAD if there is none.
func currentBranch(ctx context.Context, env *module.Env, a cwdArgs) (value.Value, error) {
	return text(a.repo(ctx, env, a.Cwd).Run(ctx, "rev-parse", "--abbrev-ref", "HEAD"))
}

// listTags returns the names of the tags.
func listTags(ctx context.Context, env *module.Env, a cwdArgs) (value.Value, error) {
	names, err := a.repo(ctx, env, a.Cwd).RefNames(ctx, "refs/tags/")
	return value.Of(names), err
}

// status returns the files that are modified, new, deleted or untracked. Other states go by git's letters.
func status(ctx context.Context, env *module.Env, a cwdArgs) (value.Value, error) {
	out, err := a.repo(ctx, env, a.Cwd).Run(ctx, "status", "-z", "--porcelain")
	names := map[string]string{"M": "modified", "A": "new", "D": "deleted", "??": "untracked"}
	files, oldNameFollows := value.NewDict(), false
	for entry := range strings.SplitSeq(out, "\x00") {
		if oldNameFollows || len(entry) < len("XY a") {
			oldNameFollows = false
			continue
		}
		state := strings.TrimSpace(entry[:2])
		git.AppendTo(files, cmp.Or(names[state], state), entry[3:])
		oldNameFollows = strings.ContainsAny(state, "RC")
	}
	return files, err
}

type listBranchesArgs struct {
	Cwd    string `salt:"cwd"`
	Remote bool   `salt:"remote,default=False"`
	common
}

// listBranches returns the names of the local branches, or of the remote ones.
func listBranches(ctx context.Context, env *module.Env, a listBranchesArgs) (value.Value, error) {
	names, err := a.repo(ctx, env, a.Cwd).RefNames(ctx, cmp.Or(when(a.Remote, "refs/remotes/"), "refs/heads/"))
	return value.Of(names), err
}

type describeArgs struct {
	Cwd string `salt:"cwd"`
	Rev string `salt:"rev,default=HEAD"`
	common
}

// describe names a revision by the nearest annotated tag, or else by its short hash.
func describe(ctx context.Context, env *module.Env, a describeArgs) (value.Value, error) {
	return text(a.repo(ctx, env, a.Cwd).Run(ctx, "describe", "--always", a.Rev))
}

type revisionArgs struct {
	Cwd   string `salt:"cwd"`
	Rev   string `salt:"rev,default=HEAD"`
	Short bool   `salt:"short,default=False"`
	common
}

// revision returns the hash of a revision.
func revision(ctx context.Context, env *module.Env, a revisionArgs) (value.Value, error) {
	return text(a.repo(ctx, env, a.Cwd).Run(ctx, given("rev-parse", when(a.Short, "--short"), a.Rev)...))
}

type revParseArgs struct {
	Cwd string `salt:"cwd"`
	Rev string `salt:"rev,default=None"`
	options
	common
}

// revParse returns the output of git rev-parse.
func revParse(ctx context.Context, env *module.Env, a revParseArgs) (value.Value, error) {
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("rev-parse"), a.Rev)
}

type diffArgs struct {
	Cwd   string `salt:"cwd"`
	Item1 string `salt:"item1,default=None"`
	Item2 string `salt:"item2,default=None"`
	options
	account
	NoIndex bool        `salt:"no_index,default=False"`
	Cached  bool        `salt:"cached,default=False"`
	Paths   value.Value `salt:"paths,default=None"`
	encoding
}

// diff returns the differences between revisions, the index and the checkout, or with no_index between two paths.
func diff(ctx context.Context, env *module.Env, a diffArgs) (value.Value, error) {
	if a.NoIndex && a.Cached {
		return nil, module.Errorf("The 'no_index' and 'cached' options cannot be used together")
	}
	tail := []string{when(a.Cached, "--cached"), a.Item1, when(!a.Cached, a.Item2)}
	if a.NoIndex {
		tail = []string{"--no-index"}
	}
	if value.Truth(a.Paths) {
		tail = append(append(tail, "--"), git.CommaList(a.Paths)...)
	}
	out, err := a.run(ctx, common{a.account, retcode{a.NoIndex}, a.encoding}.repo(ctx, env, a.Cwd).Merged(), given("diff"), tail...)
	if a.NoIndex && git.Code(err) == 1 { // the paths differ
		err = nil
	}
	return out, err
}

type archiveArgs struct {
	Cwd     string      `salt:"cwd"`
	Output  string      `salt:"output"`
	Rev     string      `salt:"rev,default=HEAD"`
	Prefix  *string     `salt:"prefix,default=None"`
	GitOpts value.Value `salt:"git_opts,default=''"`
	common
	keywords
	Format string `salt:"format,default=None"`
}

// archive writes a revision to a tar or zip file. Names start with prefix, which is the folder's name unless given.
func archive(ctx context.Context, env *module.Env, a archiveArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	prefix := filepath.Base(a.Cwd) + "/"
	if a.Prefix != nil {
		prefix = *a.Prefix
	}
	head := given("archive", when(prefix != "", "--prefix"), prefix, when(a.Format != "", "--format"), a.Format)
	return succeeded(options{value.None, a.GitOpts}.run(ctx, a.repo(ctx, env, a.Cwd), head, "--output", a.path(ctx, env, a.Output), a.Rev))
}

type mergeBaseArgs struct {
	Cwd         string      `salt:"cwd"`
	Refs        value.Value `salt:"refs,default=None"`
	Octopus     bool        `salt:"octopus,default=False"`
	IsAncestor  bool        `salt:"is_ancestor,default=False"`
	Independent bool        `salt:"independent,default=False"`
	ForkPoint   string      `salt:"fork_point,default=None"`
	options
	common
	keywords
	All bool `salt:"all,default=False"`
}

// mergeBase returns the best common ancestor of revisions, or with is_ancestor whether the first leads to the second.
func mergeBase(ctx context.Context, env *module.Env, a mergeBaseArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	refs := strings.Fields(strings.Join(git.CommaList(a.Refs), " "))
	modes := given(when(a.Octopus, "--octopus"), when(a.IsAncestor, "--is-ancestor"), when(a.Independent, "--independent"),
		when(a.ForkPoint != "", "--fork-point"))
	switch {
	case a.All && (a.Independent || a.IsAncestor || a.ForkPoint != ""):
		return nil, module.Invalidf("The 'all' argument is not compatible with 'independent', 'is_ancestor', or 'fork_point'")
	case len(modes) > 1:
		return nil, module.Invalidf("Only one of 'octopus', 'independent', 'is_ancestor', and 'fork_point' is permitted")
	case a.IsAncestor && len(refs) != 2:
		return nil, module.Invalidf("Two refs/commits are required if 'is_ancestor' is True")
	case a.ForkPoint != "" && len(refs) > 1:
		return nil, module.Invalidf("At most one ref/commit can be passed if 'fork_point' is specified")
	}
	tail := append(append(modes, when(a.All, "--all"), a.ForkPoint), refs...)
	out, err := a.run(ctx, a.repo(ctx, env, a.Cwd), given("merge-base"), tail...)
	switch {
	case a.IsAncestor && git.Code(err) >= 0:
		return value.Bool(err == nil), nil
	case err != nil:
		return nil, err
	case a.All:
		return value.Of(strings.Fields(value.String(out))), nil
	}
	first, _, _ := strings.Cut(value.String(out), "\n")
	return value.Str(first), nil
}

type mergeTreeArgs struct {
	Cwd  string `salt:"cwd"`
	Ref1 string `salt:"ref1"`
	Ref2 string `salt:"ref2"`
	Base string `salt:"base,default=None"`
	common
}

// mergeTree shows what merging two revisions would give, and changes nothing.
func mergeTree(ctx context.Context, env *module.Env, a mergeTreeArgs) (value.Value, error) {
	repo := a.repo(ctx, env, a.Cwd)
	if a.Base == "" {
		if a.Base = repo.Ask(ctx, "merge-base", a.Ref1, a.Ref2); a.Base == "" {
			return nil, module.Errorf("Unable to determine merge base for %s and %s", a.Ref1, a.Ref2)
		}
	}
	return text(repo.Run(ctx, "merge-tree", a.Base, a.Ref1, a.Ref2))
}

type versionArgs struct {
	Versioninfo bool `salt:"versioninfo,default=False"`
}

// version returns git's version, as text or as a list of its parts.
func version(ctx context.Context, env *module.Env, a versionArgs) (value.Value, error) {
	number := "unknown"
	if fields := strings.Fields(git.Repo{Env: env}.Ask(ctx, "--version")); len(fields) > 2 {
		number, _, _ = strings.Cut(fields[2], ".windows")
	}
	if !a.Versioninfo {
		return value.Str(number), nil
	}
	parts := value.NewList()
	for part := range strings.SplitSeq(number, ".") {
		if n, err := strconv.Atoi(part); err == nil {
			parts.Append(value.Int(n))
		} else {
			parts.Append(value.Str(part))
		}
	}
	return parts, nil
}
