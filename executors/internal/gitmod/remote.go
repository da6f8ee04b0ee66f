package gitmod

import (
	"context"
	"os"
	"slices"

	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/value"
)

type cloneArgs struct {
	Cwd  string `salt:"cwd"`
	URL  string `salt:"url,default=None"`
	Name string `salt:"name,default=None"`
	options
	account
	identity
	git.HTTPS
	retcode
	saltenv
	encoding
}

// clone copies a repository to cwd, or to the folder name within it.
func clone(ctx context.Context, env *module.Env, a cloneArgs) (value.Value, error) {
	if a.URL == "" {
		return nil, module.Invalidf("Missing 'url' argument")
	}
	address, err := a.Address(a.URL)
	if err != nil {
		return nil, err
	}
	repo := networked{a.account, a.identity, a.retcode, a.saltenv, a.encoding}.repo(ctx, env, a.Cwd)
	opts, err := a.apply(&repo)
	if err != nil {
		return nil, err
	}
	if a.Name == "" {
		return value.True, repo.In("").Clone(ctx, address, repo.Dir, opts...)
	}
	if err := os.MkdirAll(repo.Dir, 0o777); err != nil {
		return nil, err
	}
	return value.True, repo.Clone(ctx, address, a.Name, opts...)
}

type fetchArgs struct {
	Cwd      string      `salt:"cwd"`
	Remote   string      `salt:"remote,default=None"`
	Force    bool        `salt:"force,default=False"`
	Refspecs value.Value `salt:"refspecs,default=None"`
	options
	networked
}

// fetch downloads from a remote, and returns the branches and tags that are new or have moved.
func fetch(ctx context.Context, env *module.Env, a fetchArgs) (value.Value, error) {
	repo := a.repo(ctx, env, a.Cwd)
	opts, err := a.apply(&repo)
	if err != nil {
		return nil, err
	}
	opts = slices.DeleteFunc(opts, func(opt string) bool { return opt == "-f" || opt == "--force" })
	return repo.Fetch(ctx, a.Force, slices.Concat(opts, given(a.Remote), git.CommaList(a.Refspecs))...)
}

type pullArgs struct {
	Cwd string `salt:"cwd"`
	options
	networked
}

// pull fetches the upstream branch and merges it.
func pull(ctx context.Context, env *module.Env, a pullArgs) (value.Value, error) {
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("pull"))
}

type pushArgs struct {
	Cwd    string `salt:"cwd"`
	Remote string `salt:"remote,default=None"`
	Ref    string `salt:"ref,default=None"`
	options
	networked
	keywords
}

// push sends a ref to a remote.
func push(ctx context.Context, env *module.Env, a pushArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	return a.run(ctx, a.repo(ctx, env, a.Cwd), given("push"), a.Remote, a.Ref)
}

type submoduleArgs struct {
	Cwd     string `salt:"cwd"`
	Command string `salt:"command"`
	options
	networked
	keywords
	Init bool `salt:"init,default=False"`
}

// submodule runs a command of git submodule, such as update or sync.
func submodule(ctx context.Context, env *module.Env, a submoduleArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	if a.Init {
		return nil, module.Invalidf("The 'init' argument is no longer supported. Either set 'command' to 'init', or " +
			"include '--init' in the 'opts' argument and set 'command' to 'update'.")
	}
	repo := a.repo(ctx, env, a.Cwd)
	opts, err := a.apply(&repo)
	if err != nil {
		return nil, err
	}
	return text(repo.Submodule(ctx, a.Command, opts))
}

type querying struct {
	account
	identity
	git.HTTPS
	retcode
	encoding
	saltenv
}

func (q querying) refs(ctx context.Context, env *module.Env, cwd string, o options, remote, pattern string) (value.Value, error) {
	address, err := q.Address(remote)
	if err != nil {
		return nil, err
	}
	repo := networked{q.account, q.identity, q.retcode, q.saltenv, q.encoding}.repo(ctx, env, cwd)
	repo.Login = address.Login
	opts, err := o.apply(&repo)
	if err != nil {
		return nil, err
	}
	return repo.RemoteRefs(ctx, append(opts, given(address.URL, pattern)...)...)
}

type lsRemoteArgs struct {
	Cwd    string `salt:"cwd,default=None"`
	Remote string `salt:"remote,default=origin"`
	Ref    string `salt:"ref,default=None"`
	options
	querying
}

// lsRemote maps the refs of a remote, given by name or URL, to their hashes.
func lsRemote(ctx context.Context, env *module.Env, a lsRemoteArgs) (value.Value, error) {
	return a.refs(ctx, env, a.Cwd, a.options, a.Remote, a.Ref)
}

type remoteRefsArgs struct {
	URL   string `salt:"url"`
	Heads bool   `salt:"heads,default=False"`
	Tags  bool   `salt:"tags,default=False"`
	querying
	keywords
	Filter string `salt:"filter,default=None"`
}

// remoteRefs maps the refs at a URL to their hashes.
func remoteRefs(ctx context.Context, env *module.Env, a remoteRefsArgs) (value.Value, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	opts := value.Of(given(when(a.Heads, "--heads"), when(a.Tags, "--tags")))
	return a.refs(ctx, env, "", options{opts, value.None}, a.URL, a.Filter)
}

type showing struct {
	account
	RedactAuth bool `salt:"redact_auth,default=True"`
	retcode
	encoding
}

type remotesArgs struct {
	Cwd string `salt:"cwd"`
	showing
}

// remotes maps each remote to its fetch and push URL.
func remotes(ctx context.Context, env *module.Env, a remotesArgs) (value.Value, error) {
	return common{a.account, a.retcode, a.encoding}.repo(ctx, env, a.Cwd).Remotes(ctx, a.RedactAuth)
}

type remoteGetArgs struct {
	Cwd    string `salt:"cwd"`
	Remote string `salt:"remote,default=origin"`
	showing
}

// remoteGet returns the fetch and push URL of a remote.
func remoteGet(ctx context.Context, env *module.Env, a remoteGetArgs) (value.Value, error) {
	repo := common{a.account, a.retcode, a.encoding}.repo(ctx, env, a.Cwd)
	all, err := repo.Remotes(ctx, a.RedactAuth)
	if err == nil && !all.Has(a.Remote) {
		err = module.Errorf("Remote '%s' not present in git checkout located at %s", a.Remote, repo.Dir)
	}
	return all.Get(a.Remote), err
}

type remoteSetArgs struct {
	Cwd    string `salt:"cwd"`
	URL    string `salt:"url"`
	Remote string `salt:"remote,default=origin"`
	account
	git.HTTPS
	PushURL       string `salt:"push_url,default=None"`
	PushHTTPSUser string `salt:"push_https_user,default=None"`
	PushHTTPSPass string `salt:"push_https_pass,default=None"`
	retcode
	encoding
}

// remoteSet adds or replaces a remote, and returns its URLs. Credentials go to a private file in the git folder.
func remoteSet(ctx context.Context, env *module.Env, a remoteSetArgs) (value.Value, error) {
	address, err := a.Address(a.URL)
	if err != nil {
		return nil, err
	}
	var pushTo git.Address
	if a.PushURL != "" {
		if pushTo, err = (git.HTTPS{HTTPSUser: a.PushHTTPSUser, HTTPSPass: a.PushHTTPSPass}).Address(a.PushURL); err != nil {
			return nil, err
		}
	}
	repo := common{a.account, a.retcode, a.encoding}.repo(ctx, env, a.Cwd)
	if err = repo.SetRemote(ctx, a.Remote, address); err == nil && a.PushURL != "" {
		err = repo.Do(ctx, "remote", "set-url", "--push", a.Remote, pushTo.URL)
	}
	if err == nil {
		err = repo.Remember(ctx, pushTo)
	}
	if err != nil {
		return nil, err
	}
	return remoteGet(ctx, env, remoteGetArgs{a.Cwd, a.Remote, showing{a.account, true, a.retcode, a.encoding}})
}
