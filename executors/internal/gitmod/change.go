package gitmod

import (
	"context"
	"strings"

	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/value"
)

type fileArgs struct {
	Cwd      string `salt:"cwd"`
	Filename string `salt:"filename"`
	options
	common
}

// add stages a file or folder.
func add(ctx context.Context, env *module.Env, a fileArgs) (value.Value, error) {
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("add", "--verbose"), "--", a.Filename)
}

// rm removes a file from the index and the checkout.
func rm(ctx context.Context, env *module.Env, a fileArgs) (value.Value, error) {
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("rm"), "--", a.Filename)
}

type branchArgs struct {
	Cwd  string `salt:"cwd"`
	Name string `salt:"name,default=None"`
	options
	common
}

// branch makes a branch, or renames, deletes or configures one as opts say.
func branch(ctx context.Context, env *module.Env, a branchArgs) (value.Value, error) {
	return succeeded(a.run(ctx, a.repo(ctx, env, a.Cwd), given("branch"), a.Name))
}

type checkoutArgs struct {
	Cwd   string `salt:"cwd"`
	Rev   string `salt:"rev,default=None"`
	Force bool   `salt:"force,default=False"`
	options
	common
}

// checkout switches to a revision, or to a new branch if opts has -b or -B.
func checkout(ctx context.Context, env *module.Env, a checkoutArgs) (value.Value, error) {
	if a.Rev == "" && !a.has("-b", "-B") {
		return nil, module.Invalidf("'rev' argument is required unless -b or -B in opts")
	}
	return a.run(ctx, a.repo(ctx, env, a.Cwd).Merged(), given("checkout", when(a.Force, "--force")), a.Rev)
}

type commitArgs struct {
	Cwd     string `salt:"cwd"`
	Message string `salt:"message"`
	options
	account
	Filename string `salt:"filename,default=None"`
	retcode
	encoding
}

// commit records what is staged, or one file.
func commit(ctx context.Context, env *module.Env, a commitArgs) (value.Value, error) {
	repo := common{a.account, a.retcode, a.encoding}.repo(ctx, env, a.Cwd)
	return a.run(ctx, repo, []string{"commit", "-m", a.Message}, when(a.Filename != "", "--"), a.Filename)
}

type discardArgs struct {
	Cwd  string `salt:"cwd"`
	Path string `salt:"path,default=."`
	common
}

// discardLocalChanges undoes the changes under a path that are not staged.
func discardLocalChanges(ctx context.Context, env *module.Env, a discardArgs) (value.Value, error) {
	return text(a.repo(ctx, env, a.Cwd).Merged().Run(ctx, "checkout", "--", a.Path))
}

type initArgs struct {
	Cwd            string      `salt:"cwd"`
	Bare           bool        `salt:"bare,default=False"`
	Template       *string     `salt:"template,default=None"`
	SeparateGitDir string      `salt:"separate_git_dir,default=None"`
	Shared         value.Value `salt:"shared,default=None"`
	options
	common
}

// initRepo makes a new repository.
func initRepo(ctx context.Context, env *module.Env, a initArgs) (value.Value, error) {
	head := given("init", when(a.Bare, "--bare"), when(a.SeparateGitDir != "", "--separate-git-dir="+a.SeparateGitDir))
	if a.Template != nil {
		head = append(head, "--template="+*a.Template)
	}
	if _, isMode := a.Shared.(value.Int); isMode {
		head = append(head, "--shared=0"+value.String(a.Shared))
	} else if !value.IsNone(a.Shared) {
		head = append(head, "--shared="+strings.ToLower(value.String(a.Shared)))
	}
	return a.run(ctx, a.repo(ctx, env, ""), head, a.path(ctx, env, a.Cwd))
}

type checkoutOptions struct {
	options
	account
	identity
	retcode
	encoding
}

func (a checkoutOptions) repo(ctx context.Context, env *module.Env, cwd string) git.Repo {
	return networked{a.account, a.identity, a.retcode, saltenv{env.DefaultSaltenv()}, a.encoding}.repo(ctx, env, cwd)
}

type resetArgs struct {
	Cwd string `salt:"cwd"`
	checkoutOptions
}

// reset moves the branch, the index or the checkout, as opts say.
func reset(ctx context.Context, env *module.Env, a resetArgs) (value.Value, error) {
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("reset"))
}

type mergeArgs struct {
	Cwd string `salt:"cwd"`
	Rev string `salt:"rev,default=None"`
	checkoutOptions
	keywords
}

// merge merges a revision, or else the upstream branch, into the current one.
func merge(ctx context.Context, env *module.Env, a mergeArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("merge"), a.Rev)
}

type rebaseArgs struct {
	Cwd string `salt:"cwd"`
	Rev string `salt:"rev,default=master"`
	options
	common
}

// rebase replays the current branch on top of a revision.
func rebase(ctx context.Context, env *module.Env, a rebaseArgs) (value.Value, error) {
	if a.has("-i", "--interactive") {
		return nil, module.Invalidf("Interactive rebases are not supported")
	}
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("rebase"), strings.Fields(a.Rev)...)
}

type stashArgs struct {
	Cwd    string `salt:"cwd"`
	Action string `salt:"action,default=save"`
	options
	common
}

// stash runs an action of git stash, such as save, list or pop.
func stash(ctx context.Context, env *module.Env, a stashArgs) (value.Value, error) {
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("stash", a.Action))
}

type symbolicRefArgs struct {
	Cwd   string `salt:"cwd"`
	Ref   string `salt:"ref"`
	Value string `salt:"value,default=None"`
	options
	common
}

// symbolicRef reads a symbolic ref, or points it at value.
func symbolicRef(ctx context.Context, env *module.Env, a symbolicRefArgs) (value.Value, error) {
	if a.Value != "" && a.has("-d", "--delete") {
		return nil, module.Invalidf("Value cannot be set for symbolic ref if -d/--delete is included in opts")
	}
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("symbolic-ref"), a.Ref, a.Value)
}

type tagArgs struct {
	Cwd     string  `salt:"cwd"`
	Name    string  `salt:"name"`
	Ref     string  `salt:"ref,default=HEAD"`
	Message *string `salt:"message,default=None"`
	options
	common
}

// tag makes a tag, which is annotated if it has a message, or deletes one if opts has -d.
func tag(ctx context.Context, env *module.Env, a tagArgs) (value.Value, error) {
	if a.has("-m", "--message") {
		return nil, module.Invalidf(`Tag messages must be passed in the "message" argument`)
	}
	head := given("tag")
	if a.Message != nil {
		head = append(head, "-a", "-m", *a.Message)
	} else if a.has("-a", "--annotate") {
		return nil, module.Invalidf(`An annotated tag needs the "message" argument`)
	}
	return a.run(ctx, a.repo(ctx, env, a.Cwd).Merged(), head, a.Name, when(!a.has("-d", "--delete"), a.Ref))
}
