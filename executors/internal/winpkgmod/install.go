//go:build windows

package winpkgmod

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"pinch/internal/module"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

// options are the keywords that installing and removing share.
type options struct {
	_            module.Ignored `salt:"**kwargs"`
	Version      value.Value    `salt:"version,default=None"`
	Saltenv      string         `salt:"saltenv,default=None"`
	VerifySSL    bool           `salt:"verify_ssl,default=True"`
	ReportReboot bool           `salt:"report_reboot_exit_codes,default=True"`
}

type installArgs struct {
	Name    string      `salt:"name,default=None"`
	Refresh value.Value `salt:"refresh,default=False"`
	Pkgs    value.Value `salt:"pkgs,default=None"`
	options
	ExtraFlags string `salt:"extra_install_flags,default=None"`
	Force      bool   `salt:"force,default=False"`
	Reinstall  bool   `salt:"reinstall,default=False"`
}

// install runs the installers of packages, in the given or else the newest version, and returns what changed.
// Without a version, a package that is installed in any is left alone, unless force is set.
func install(ctx context.Context, env *module.Env, a installArgs) (value.Value, error) {
	if a.Name == "" && !value.Truth(a.Pkgs) {
		return value.Str(noTargets), nil
	}
	t, err := begin(ctx, env, a.Name, a.Pkgs, value.IsTrue(a.Refresh), a.options)
	if err != nil {
		return nil, err
	}
	if len(t.targets) > 1 && a.ExtraFlags != "" {
		env.Log.Warn("'extra_install_flags' argument will be ignored for multiple package targets")
		a.ExtraFlags = ""
	}
	for _, target := range t.targets {
		if version, ok := t.versionToInstall(target, a); ok {
			if err := t.install(ctx, target.Name, t.db.definition(target.Name, version), version, a.ExtraFlags); err != nil {
				return nil, t.failure(err)
			}
		}
	}
	return t.outcome(), nil
}

func (t *transaction) versionToInstall(target pkgspec.Target, a installArgs) (version string, ok bool) {
	name, version, force := target.Name, target.Version, a.Force || a.Reinstall
	if !t.isDefined(name) || version == "" && len(t.before[name]) > 0 && !force {
		return "", false
	}
	if number, isNumber := givenVersion(a, name).(value.Float); isNumber {
		// YAML has read 1.10 as 1.1.
		switch same := t.db.versionsEqualTo(name, float64(number)); {
		case len(same) > 1:
			t.note(name, "ambiguous version", version)
			return "", false
		case len(same) == 1:
			version = same[0]
		}
	}
	if version == "" || version == latest && t.db.definition(name, latest) == nil {
		version = t.db.newest(name)
	}
	switch {
	case slices.Contains(t.before[name], version) && !force:
		return "", false
	case t.db.definition(name, version) == nil:
		t.note(name, "not found", version)
		return "", false
	}
	return version, true
}

// givenVersion returns the version of a package in the type that the caller gave it.
func givenVersion(a installArgs, name string) value.Value {
	if !value.Truth(a.Pkgs) {
		return a.Version
	}
	for _, item := range value.Listify(a.Pkgs) {
		if pinned, _ := item.(*value.Dict); pinned.Has(name) {
			return pinned.Get(name)
		}
	}
	return nil
}

func (db database) versionsEqualTo(name string, number float64) []string {
	return slices.DeleteFunc(db.versions(name), func(version string) bool {
		parsed, err := strconv.ParseFloat(version, 64)
		return err != nil || parsed != number
	})
}

func (t *transaction) install(ctx context.Context, name string, definition *value.Dict, version, extraFlags string) error {
	installer := textOf(definition, "installer")
	if installer == "" {
		t.note(name, "no installer", version)
		return nil
	}
	if companion := textOf(definition, "cache_file"); isServed(companion) {
		if _, found, err := t.cache(ctx, companion, "", false); !found {
			if err == nil {
				t.note(name, "failed to cache cache_file", companion)
			}
			return err
		}
	}
	file, found, err := t.fetch(ctx, name, installer, definition, version)
	if !found {
		return err
	}
	flags := []string{textOf(definition, "install_flags"), extraFlags}
	if isMSI(definition) && (!definition.Has("allusers") || definition.GetBool("allusers")) {
		flags = slices.Insert(flags, 0, "ALLUSERS=1")
	}
	var dir value.Value = value.None
	if filepath.IsAbs(file) {
		dir = value.Str(filepath.Dir(file))
	}
	_, err = t.run(ctx, name, "install status", commandOf(definition, "/I", file, flags...), dir)
	return err
}
