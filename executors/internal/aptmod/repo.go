package aptmod

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"pinch/internal/aptsource"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

type listReposArgs struct {
	_ module.Ignored `salt:"**kwargs"`
}

// listRepos lists apt's sources, the disabled ones too, by URI.
func listRepos(context.Context, *module.Env, listReposArgs) (value.Value, error) {
	sources, err := aptsource.Load(aptsource.Dir)
	if err != nil {
		return nil, err
	}
	byURI := value.NewDict()
	for _, entry := range sources.Entries() {
		for _, record := range entry.Records() {
			uri := record.GetStr("uri")
			byURI.Set(uri, append(value.Listify(byURI.Get(uri)), record))
		}
	}
	return byURI, nil
}

type repoArgs struct {
	Repo    string             `salt:"repo"`
	_       module.Ignored     `salt:"**kwargs"`
	PPAAuth module.Unsupported `salt:"ppa_auth,default=None"`
}

// getRepo describes the source that matches a line such as "deb https://example.org/debian stable main".
// If there is none it returns an empty dict.
func getRepo(_ context.Context, env *module.Env, a repoArgs) (value.Value, error) {
	sources, err := aptsource.Load(aptsource.Dir)
	if err != nil {
		return nil, err
	}
	if line, invalid := aptsource.ParseRepo(a.Repo, env.Grains); invalid == nil {
		if entry := sources.Find(line); entry != nil {
			return entry.RecordFor(line), nil
		}
	}
	return value.NewDict(), nil
}

// delRepo removes a source, and its file in sources.list.d if that has no other. Then it fetches the package lists.
func delRepo(ctx context.Context, env *module.Env, a repoArgs) (value.Value, error) {
	line, err := aptsource.ParseRepo(a.Repo, env.Grains)
	if err != nil {
		return nil, err
	}
	sources, err := aptsource.Load(aptsource.Dir)
	if err != nil {
		return nil, err
	}
	files := sources.Remove(line)
	if len(files) == 0 {
		return nil, module.Errorf("Repo %s doesn't exist in the sources.list(s)", a.Repo)
	}
	if aptsource.IsPPA(a.Repo) {
		line.Types = []string{"deb-src"}
		sources.Remove(line)
	}
	if err := sources.Save(); err != nil {
		return nil, err
	}
	var report string
	for _, file := range files {
		if filepath.Base(file) == "sources.list" || slices.ContainsFunc(sources.Entries(), func(e *aptsource.Entry) bool { return e.File == file }) {
			report += fmt.Sprintf("Repo '%s' has been removed from %s.\n", a.Repo, file)
			continue
		}
		if err := os.Remove(file); err != nil {
			return nil, err
		}
		report += fmt.Sprintf("File %s containing repo '%s' has been removed.", file, a.Repo)
	}
	return value.Str(report), freshness{}.refreshIf(ctx, env, value.True)
}

type modRepoArgs struct {
	Repo        string             `salt:"repo"`
	Saltenv     string             `salt:"saltenv,default=base"`
	AptKey      bool               `salt:"aptkey,default=True"`
	_           module.Ignored     `salt:"**kwargs"`
	Refresh     value.Value        `salt:"refresh,default=True"`
	RefreshDB   value.Value        `salt:"refresh_db,optional"`
	KeyID       value.Value        `salt:"keyid,default=None"`
	Keyserver   string             `salt:"keyserver,default=None"`
	KeyURL      string             `salt:"key_url,default=None"`
	KeyText     string             `salt:"key_text,default=None"`
	Consolidate module.Unsupported `salt:"consolidate,default=False"`
	PPAAuth     module.Unsupported `salt:"ppa_auth,default=None"`
	aptsource.Settings
}

// modRepo adds or changes a source, in deb822 form if its file ends in .sources, and installs its key from key_url,
// key_text, or keyid and keyserver. Then it fetches the package lists, unless refresh is False.
func modRepo(ctx context.Context, env *module.Env, a modRepoArgs) (value.Value, error) {
	line, err := aptsource.ParseRepo(a.Repo, env.Grains)
	if err != nil {
		return nil, err
	}
	if aptsource.IsPPA(a.Repo) {
		if line, err = addPPA(ctx, env, a.Repo, line); err != nil {
			return nil, err
		}
		a.File, a.CleanFile = "", false
	}
	sources, err := aptsource.Load(aptsource.Dir)
	if err != nil {
		return nil, err
	}
	edit, err := sources.Apply(line, a.Settings)
	if err != nil {
		return nil, err
	}
	useAptKey := a.AptKey && hasAptKey()
	if edit.Old == nil && !useAptKey && edit.New.SignedBy == "" && !edit.New.Trusted {
		return nil, module.Invalidf("missing 'signedby' or 'trusted' option when apt-key is missing")
	}
	// The key goes first: a source without it would break every later update.
	if err := a.installKeys(ctx, env, useAptKey, edit.New.SignedBy); err != nil {
		return nil, err
	}
	if err := sources.Save(); err != nil {
		return nil, err
	}
	if a.RefreshDB != nil {
		a.Refresh = a.RefreshDB
	}
	return value.DictOf(a.Repo, edit.New.RecordFor(edit.Line)), freshness{}.refreshIf(ctx, env, a.Refresh)
}

// addPPA has Ubuntu's own tool add a PPA with its key, unless it is there, and returns the line as that wrote it.
func addPPA(ctx context.Context, env *module.Env, repo string, line *aptsource.Entry) (*aptsource.Entry, error) {
	find := func() (*aptsource.Entry, error) {
		sources, err := aptsource.Load(aptsource.Dir)
		if err != nil {
			return nil, err
		}
		return sources.AsWritten(line), nil
	}
	if found, err := find(); found != nil || err != nil {
		return found, err
	}
	if host.Which("apt-add-repository") == "" {
		return nil, module.CommandNotFoundf("a PPA needs apt-add-repository, from the package software-properties-common")
	}
	add := host.Command{Argv: []string{"apt-add-repository", "-y", repo}, Env: proxyEnvironment(env, "launchpad.net")}
	if _, err := host.RunTool(ctx, add); err != nil {
		return nil, module.Errorf("Unable to add PPA '%s': %w", repo[len("ppa:"):], err)
	}
	found, err := find()
	if found == nil && err == nil {
		err = module.Errorf("Unable to add PPA '%s': it has no source for this release", repo[len("ppa:"):])
	}
	return found, err
}

func (a modRepoArgs) installKeys(ctx context.Context, env *module.Env, useAptKey bool, signedBy string) error {
	key := addKeyArgs{Saltenv: a.Saltenv, AptKey: useAptKey}
	if filepath.IsAbs(signedBy) {
		key.Dir, key.File = filepath.Split(signedBy)
	}
	switch {
	case value.Truth(a.KeyID) && a.Keyserver == "":
		return module.Invalidf("both keyserver and keyid options required.")
	case value.Truth(a.KeyID):
		key.Keyserver, key.KeyID = a.Keyserver, a.KeyID
	case a.KeyURL != "":
		key.Path = a.KeyURL
	case a.KeyText != "":
		key.Text = a.KeyText
	default:
		return nil
	}
	return key.add(ctx, env)
}
