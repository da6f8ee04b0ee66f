// Package gitmod is Salt's git execution module.
package gitmod

import (
	"context"
	"slices"

	"pinch/internal/git"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add", add),
		module.Def("archive", archive),
		module.Def("branch", branch),
		module.Def("checkout", checkout),
		module.Def("clone", clone),
		module.Def("commit", commit),
		module.Def("config_get", configGet),
		module.Def("config_get_regex", configGetRegexp),
		module.Def("config_get_regexp", configGetRegexp),
		module.Def("config_set", configSet),
		module.Def("config_unset", configUnset),
		module.Def("current_branch", currentBranch),
		module.Def("describe", describe),
		module.Def("diff", diff),
		module.Def("discard_local_changes", discardLocalChanges),
		module.Def("fetch", fetch),
		module.Def("init", initRepo),
		module.Def("is_worktree", isWorktree),
		module.Def("list_branches", listBranches),
		module.Def("list_tags", listTags),
		module.Def("list_worktrees", listWorktrees),
		module.Def("ls_remote", lsRemote),
		module.Def("merge", merge),
		module.Def("merge_base", mergeBase),
		module.Def("merge_tree", mergeTree),
		module.Def("pull", pull),
		module.Def("push", push),
		module.Def("rebase", rebase),
		module.Def("remote_get", remoteGet),
		module.Def("remote_refs", remoteRefs),
		module.Def("remote_set", remoteSet),
		module.Def("remotes", remotes),
		module.Def("reset", reset),
		module.Def("rev_parse", revParse),
		module.Def("revision", revision),
		module.Def("rm", rm),
		module.Def("stash", stash),
		module.Def("status", status),
		module.Def("submodule", submodule),
		module.Def("symbolic_ref", symbolicRef),
		module.Def("tag", tag),
		module.Def("version", version),
		module.Def("worktree_add", worktreeAdd),
		module.Def("worktree_prune", worktreePrune),
		module.Def("worktree_rm", worktreeRm),
	}
}

// Salt's functions share most parameters, in varying order. These are the runs that recur.
type (
	account struct {
		User     string `salt:"user,default=None"`
		Password string `salt:"password,default=None"`
	}
	encoding struct {
		OutputEncoding string `salt:"output_encoding,default=None"`
	}
	retcode struct {
		IgnoreRetcode bool `salt:"ignore_retcode,default=False"`
	}
	identity struct {
		Identity []string `salt:"identity,default=None"`
	}
	saltenv struct {
		Saltenv string `salt:"saltenv,default=base"`
	}
	options struct {
		Opts    value.Value `salt:"opts,default=''"`
		GitOpts value.Value `salt:"git_opts,default=''"`
	}
	common struct {
		account
		retcode
		encoding
	}
	networked struct {
		account
		identity
		retcode
		saltenv
		encoding
	}
	keywords struct {
		Kwargs *value.Dict `salt:"**kwargs"`
	}
)

func (k keywords) check() error {
	if message := git.InvalidKeywords(k.Kwargs); message != "" {
		return module.Invalidf("%s", message)
	}
	return nil
}

// path takes a relative path to be in the user's home.
func (a account) path(ctx context.Context, env *module.Env, path string) string {
	if path == "" {
		return ""
	}
	return pypath.Join(module.ExpandUser(ctx, env, "~"+a.User), path)
}

func (c common) repo(ctx context.Context, env *module.Env, cwd string) git.Repo {
	return git.Repo{
		Env: env, Dir: c.path(ctx, env, cwd), User: c.User, Password: c.Password,
		Encoding: c.OutputEncoding, IgnoreRetcode: c.IgnoreRetcode,
	}
}

func (n networked) repo(ctx context.Context, env *module.Env, cwd string) git.Repo {
	repo := common{n.account, n.retcode, n.encoding}.repo(ctx, env, cwd)
	repo.Identities, repo.Saltenv = n.Identity, n.Saltenv
	return repo
}

// words reads options: a list, or text that is split as a shell would.
func words(v value.Value) ([]string, error) {
	if _, isList := value.Items(v); isList || value.IsNone(v) {
		return value.Strings(v), nil
	}
	split, err := host.SplitWords(value.String(v))
	if len(split) > 0 && split[len(split)-1] == "--" {
		split = split[:len(split)-1]
	}
	return split, err
}

func (o options) has(flags ...string) bool {
	opts, _ := words(o.Opts) // apply reports bad quoting
	return slices.ContainsFunc(opts, func(opt string) bool { return slices.Contains(flags, opt) })
}

// apply gives the repo git_opts, and returns opts.
func (o options) apply(repo *git.Repo) (opts []string, err error) {
	if repo.Options, err = words(o.GitOpts); err != nil {
		return nil, err
	}
	return words(o.Opts)
}

// run runs git with opts between head and tail. Empty words in tail stand for arguments that were not given.
func (o options) run(ctx context.Context, repo git.Repo, head []string, tail ...string) (value.Value, error) {
	opts, err := o.apply(&repo)
	if err != nil {
		return nil, err
	}
	return text(repo.Run(ctx, slices.Concat(head, opts, given(tail...))...))
}

func given(args ...string) []string {
	return slices.DeleteFunc(args, func(arg string) bool { return arg == "" })
}

func when(condition bool, flag string) string {
	if condition {
		return flag
	}
	return ""
}

func text(out string, err error) (value.Value, error) { return value.Str(out), err }

func succeeded(_ value.Value, err error) (value.Value, error) { return value.True, err }
