package aptmod

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

type refreshArgs struct {
	CacheValidTime float64        `salt:"cache_valid_time,default=0"`
	FailHard       value.Value    `salt:"failhard,default=False"`
	_              module.Ignored `salt:"**kwargs"`
}

// refreshDB fetches the package lists, unless they are younger than cache_valid_time seconds. For each it returns
// True if it was new, None if it was unchanged and False if it failed, which failhard makes an error.
func refreshDB(ctx context.Context, env *module.Env, a refreshArgs) (value.Value, error) {
	outcomes := value.NewDict()
	if lists, err := os.Stat("/var/lib/apt/lists"); err == nil && time.Since(lists.ModTime()).Seconds() < a.CacheValidTime {
		pkgjob.Refreshed(env)
		return outcomes, nil
	}
	result, err := newApt(ctx, env).Update(ctx)
	pkgjob.Refreshed(env) // even after a failure, or one dead repository would fail every package state of the run
	if complaints := pkgjob.Complaints(result, err); complaints != nil {
		return nil, module.Errorf("%s", complaints[0])
	}
	var failed []string
	for _, line := range pkgjob.Lines(result.Stdout) {
		verdict, list, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
		switch verdict, _, _ = strings.Cut(verdict, ":"); verdict {
		case "Get":
			if size := strings.Index(list, " ["); size >= 0 && strings.HasSuffix(list, "B]") {
				list = list[:size]
			}
			outcomes.Set(list, true)
		case "Hit":
			outcomes.Set(list, nil)
		case "Err":
			failed = append(failed, list)
			fallthrough
		case "Ign":
			outcomes.Set(list, false)
		}
	}
	if value.IsTrue(a.FailHard) && failed != nil {
		return nil, module.Errorf("Error getting repos: %s", strings.Join(failed, ", "))
	}
	return outcomes, nil
}

// freshness is the keyword by which a function that refreshes first may skip that.
type freshness struct {
	CacheValidTime float64 `salt:"cache_valid_time,default=0"`
}

func (f freshness) refreshIf(ctx context.Context, env *module.Env, wanted value.Value) error {
	if !value.IsTrue(wanted) {
		return nil
	}
	_, err := refreshDB(ctx, env, refreshArgs{CacheValidTime: f.CacheValidTime})
	return err
}

type latestArgs struct {
	namesArgs
	Refresh       value.Value `salt:"refresh,default=True"`
	ShowInstalled value.Value `salt:"show_installed,default=False"`
	FromRepo      string      `salt:"fromrepo,default=None"`
	Repo          value.Value `salt:"repo,optional"`
	freshness
}

// latestVersion returns the version that apt would install, or "" if that is installed or there is none.
// For several names it returns a dict.
func latestVersion(ctx context.Context, env *module.Env, a latestArgs) (value.Value, error) {
	if a.Repo != nil {
		return nil, module.Invalidf("The 'repo' argument is invalid, use 'fromrepo' instead")
	}
	names := texts(a.Names)
	if len(names) == 0 {
		return value.Str(""), nil
	}
	if err := a.refreshIf(ctx, env, a.Refresh); err != nil {
		return nil, err
	}
	installed, err := inventory(ctx, env, isInstalled)
	if err != nil {
		return nil, err
	}
	candidates, err := newApt(ctx, env).Candidates(ctx, a.FromRepo, names...)
	latest, normalize := value.NewDict(), normalizer(env)
	for _, name := range names {
		candidate := candidates[normalize(name)]
		if !value.IsTrue(a.ShowInstalled) && pkgmgr.CompareDeb(installed.Joined(normalize(name)), candidate) >= 0 {
			candidate = ""
		}
		latest.Set(name, candidate)
	}
	return pkgjob.OneOrAll(latest), err
}

type upgradeAvailableArgs struct {
	Name string         `salt:"name"`
	_    module.Ignored `salt:"**kwargs"`
}

// upgradeAvailable reports whether a newer version of a package can be installed.
func upgradeAvailable(ctx context.Context, env *module.Env, a upgradeAvailableArgs) (value.Value, error) {
	latest, err := env.Call(ctx, "pkg.latest_version", a.Name)
	return value.Bool(value.Truth(latest)), err
}

type listUpgradesArgs struct {
	Refresh     value.Value    `salt:"refresh,default=True"`
	DistUpgrade bool           `salt:"dist_upgrade,default=True"`
	_           module.Ignored `salt:"**kwargs"`
	FromRepo    string         `salt:"fromrepo,default=None"`
	freshness
}

// listUpgrades maps each package that an upgrade would install to its new version.
func listUpgrades(ctx context.Context, env *module.Env, a listUpgradesArgs) (value.Value, error) {
	if err := a.refreshIf(ctx, env, a.Refresh); err != nil {
		return nil, err
	}
	packages, err := newApt(ctx, env).Upgrades(ctx, a.FromRepo, a.DistUpgrade)
	upgrades := value.NewDict()
	for _, p := range packages {
		upgrades.Set(p.Name, p.Version)
	}
	return upgrades, err
}

type listRepoPkgsArgs struct {
	Names []value.Value  `salt:"*args"`
	_     module.Ignored `salt:"**kwargs"`
}

// listRepoPkgs lists the versions that the repositories have of the named packages, or of all.
func listRepoPkgs(ctx context.Context, env *module.Env, a listRepoPkgsArgs) (value.Value, error) {
	versions, err := knownVersions(ctx, newApt(ctx, env), texts(a.Names)...)
	return value.Of(versions), err
}

func knownVersions(ctx context.Context, apt pkgmgr.Apt, names ...string) (map[string][]string, error) {
	packages, err := apt.Versions(ctx, names...)
	versions := map[string][]string{}
	for _, p := range packages {
		versions[p.Name] = append(versions[p.Name], p.Version)
	}
	return versions, err
}

type showArgs struct {
	namesArgs
	Refresh value.Value `salt:"refresh,default=False"`
	Filter  value.Value `salt:"filter,default=[]"`
}

// show returns apt's record of each version of the named packages, or only the fields in filter.
func show(ctx context.Context, env *module.Env, a showArgs) (value.Value, error) {
	records := value.NewDict()
	if err := (freshness{}).refreshIf(ctx, env, a.Refresh); err != nil || len(a.Names) == 0 {
		return records, err
	}
	out, err := pkgjob.Query(ctx, append([]string{"apt-cache", "show", "--"}, texts(a.Names)...)...)
	filter := pkgjob.Split(a.Filter)
	for stanza := range strings.SplitSeq(out, "\n\n") {
		fields := value.NewDict()
		for _, line := range pkgjob.Lines(stanza) {
			key, text, found := strings.Cut(line, ":")
			wanted := filter == nil || slices.ContainsFunc(filter, func(f string) bool { return strings.EqualFold(f, key) })
			if found && line[0] != ' ' && (wanted || key == "Package" || key == "Version") {
				fields.Set(key, strings.TrimSpace(text))
			}
		}
		name, version := fields.Delete("Package"), fields.Delete("Version")
		if name == nil || version == nil {
			continue
		}
		if !records.Has(value.String(name)) {
			records.Store(name, value.NewDict())
		}
		records.GetDict(value.String(name)).Store(version, fields)
	}
	return records, err
}
