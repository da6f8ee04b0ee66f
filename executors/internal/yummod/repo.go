package yummod

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
	"pinch/internal/yumrepo"
)

// repoSet is the .repo files of some folders.
type repoSet struct {
	dirs  []string
	files []*yumrepo.File
}

func loadRepos(basedir value.Value) (repoSet, error) {
	set := repoSet{dirs: pkgjob.Split(basedir)}
	if len(set.dirs) == 0 {
		set.dirs = yumrepo.DefaultDirs()
	}
	var err error
	set.files, err = yumrepo.LoadDirs(set.dirs)
	return set, err
}

// fileOf returns the file that has a repository, or nil.
func (s repoSet) fileOf(id string) *yumrepo.File {
	for _, file := range slices.Backward(s.files) {
		if file.Repos.Has(id) {
			return file
		}
	}
	return nil
}

// repoID turns "copr:owner/project" into the id that the copr plugin gives it.
func repoID(repo string) string {
	if project, isCopr := strings.CutPrefix(repo, "copr:"); isCopr && strings.Contains(project, "/") {
		return "copr:copr.fedorainfracloud.org:" + strings.Replace(strings.Replace(project, "@", "group_", 1), "/", ":", 1)
	}
	return repo
}

type listReposArgs struct {
	Basedir value.Value    `salt:"basedir,default=None"`
	_       module.Ignored `salt:"**kwargs"`
}

// listRepos maps each repository to its settings and its file.
func listRepos(_ context.Context, _ *module.Env, a listReposArgs) (value.Value, error) {
	set, err := loadRepos(a.Basedir)
	repos := value.NewDict()
	for _, file := range set.files {
		for id := range file.Repos.Fields() {
			file.Repos.GetDict(id).Set("file", file.Path)
		}
		repos.Update(file.Repos)
	}
	return repos, err
}

type repoArgs struct {
	Repo string `salt:"repo"`
	listReposArgs
}

// getRepo returns the settings of a repository, or an empty dict.
func getRepo(_ context.Context, _ *module.Env, a repoArgs) (value.Value, error) {
	set, err := loadRepos(a.Basedir)
	if file := set.fileOf(repoID(a.Repo)); file != nil {
		return file.Repos.Get(repoID(a.Repo)), err
	}
	return value.NewDict(), err
}

// delRepo removes a repository from its file, and the file too if it has no other.
func delRepo(_ context.Context, _ *module.Env, a repoArgs) (value.Value, error) {
	id := repoID(a.Repo)
	set, err := loadRepos(a.Basedir)
	file := set.fileOf(id)
	switch {
	case err != nil:
		return nil, err
	case file == nil:
		return value.Str(fmt.Sprintf("Error: the %s repo does not exist in %s", id, value.Repr(value.Of(set.dirs)))), nil
	case file.Repos.Len() == 1:
		return value.Str(fmt.Sprintf("File %s containing repo %s has been removed", file.Path, id)), os.Remove(file.Path)
	}
	file.Repos.Delete(id)
	return value.Str(fmt.Sprintf("Repo %s has been removed from %s", id, file.Path)), file.Save()
}

type modRepoArgs struct {
	Repo     string         `salt:"repo"`
	Basedir  value.Value    `salt:"basedir,default=None"`
	Settings *value.Dict    `salt:"**kwargs"`
	Saltenv  module.Ignored `salt:"saltenv,default=None"`
	Strict   module.Ignored `salt:"strict_config,default=True"`
}

// linkKeys are the settings of which a repository has one, to say where it is.
func linkKeys() []string { return []string{"baseurl", "mirrorlist", "metalink"} }

// modRepo changes a repository's settings to the keywords, or creates it from a name and a baseurl, mirrorlist or
// metalink. An empty value removes a setting.
func modRepo(ctx context.Context, env *module.Env, a modRepoArgs) (value.Value, error) {
	links := slices.DeleteFunc(linkKeys(), func(key string) bool { return !a.Settings.GetBool(key) })
	if len(links) > 1 {
		return nil, module.Invalidf("One and only one of %s can be used", strings.Join(linkKeys(), ", "))
	}
	if a.Settings.Has("name") && !a.Settings.GetBool("name") {
		return nil, module.Invalidf("The repo name cannot be deleted")
	}
	file, err := a.fileFor(ctx, env, len(links) > 0)
	if err != nil {
		return nil, err
	}
	settings := file.Repos.GetDict(repoID(a.Repo))
	for key, setting := range a.Settings.Fields() {
		if yumrepo.IsUnset(setting) {
			settings.Delete(key)
		} else if !strings.HasPrefix(key, "__") {
			settings.Set(key, setting)
		}
	}
	for _, key := range linkKeys() {
		if len(links) > 0 && key != links[0] {
			settings.Delete(key)
		}
	}
	if i := slices.IndexFunc(linkKeys(), a.Settings.Has); i >= 0 && !slices.ContainsFunc(linkKeys(), settings.Has) {
		return nil, module.Invalidf("Cannot delete %s without specifying %s", linkKeys()[i], strings.Join(slices.Delete(linkKeys(), i, i+1), " or "))
	}
	if err := file.Save(); err != nil {
		return nil, err
	}
	for id := range file.Repos.Fields() {
		file.Repos.GetDict(id).Delete("comments")
	}
	return value.DictOf(file.Path, file.Repos), nil
}

// fileFor returns the file that has the repository, to which it first adds it if need be.
func (a modRepoArgs) fileFor(ctx context.Context, env *module.Env, hasLink bool) (*yumrepo.File, error) {
	id := repoID(a.Repo)
	set, err := loadRepos(a.Basedir)
	if file := set.fileOf(id); file != nil || err != nil {
		return file, err
	}
	dir := slices.IndexFunc(set.dirs, func(dir string) bool {
		_, err := os.Stat(dir)
		return err == nil
	})
	const needs = "The repo does not exist and needs to be created, but "
	switch {
	case id != a.Repo:
		return a.enableCopr(ctx, env)
	case dir < 0:
		return nil, module.Invalidf(needs+"none of the following basedir directories exist: %s", value.Repr(value.Of(set.dirs)))
	case !a.Settings.Has("name"):
		return nil, module.Invalidf(needs + "a name was not given")
	case !hasLink:
		return nil, module.Invalidf(needs+"none of %s was given", strings.Join(linkKeys(), ", "))
	case id == "" || strings.ContainsAny(id, "/[]\n"):
		return nil, module.Invalidf("%s cannot be the id of a repo", value.Repr(value.Str(id)))
	}
	file, err := yumrepo.Load(filepath.Join(set.dirs[dir], id+".repo")) // it may exist, with other repositories
	if err == nil {
		file.Repos.Set(id, value.NewDict())
	}
	return file, err
}

func (a modRepoArgs) enableCopr(ctx context.Context, env *module.Env) (*yumrepo.File, error) {
	project := strings.TrimPrefix(a.Repo, "copr:")
	if problems := complaints(newDNF(ctx, env).Query(ctx, "-y", "copr", "enable", project)); problems != nil {
		return nil, module.Errorf("Unable to add COPR '%s': %s", project, problems[0])
	}
	set, err := loadRepos(a.Basedir)
	file := set.fileOf(repoID(a.Repo))
	if err == nil && file == nil {
		err = module.Errorf("Unable to add COPR '%s': no repo %s has appeared", project, repoID(a.Repo))
	}
	return file, err
}
