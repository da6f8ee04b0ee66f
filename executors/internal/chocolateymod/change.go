//go:build windows

package chocolateymod

import (
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
)

// The exit codes of Windows Installer that Chocolatey passes on.
const (
	unknownProduct  = 1605
	alreadyRemoved  = 1614
	rebootInitiated = 1641
	rebootRequired  = 3010
)

type target struct {
	Name    string `salt:"name"`
	Version string `salt:"version,default=None"`
}

type installerArgs struct {
	InstallArgs  string `salt:"install_args,default=None"`
	OverrideArgs bool   `salt:"override_args,default=False"`
}

type upgradeArgs struct {
	target
	Source     string      `salt:"source,default=None"`
	Force      value.Value `salt:"force,default=False"`
	Prerelease value.Value `salt:"pre_versions,default=False"`
	installerArgs
	ForceX86    bool   `salt:"force_x86,default=False"`
	PackageArgs string `salt:"package_args,default=None"`
}

type installArgs struct {
	upgradeArgs
	AllowMultiple bool   `salt:"allow_multiple,default=False"`
	Timeout       string `salt:"execution_timeout,default=None"`
	VirusCheck    *bool  `salt:"virus_check,default=None"`
}

// install installs a package, and returns what Chocolatey printed.
func install(ctx context.Context, env *module.Env, a installArgs) (value.Value, error) {
	if value.IsTrue(a.Force) && a.AllowMultiple {
		return nil, module.Invalidf("Cannot use 'force' in conjunction with 'allow_multiple'")
	}
	more := command{}.flag("--allow-multiple", a.AllowMultiple).option("--execution-timeout", a.Timeout)
	if a.VirusCheck != nil {
		more = more.flag("--viruscheck", *a.VirusCheck).flag("--skipviruscheck", !*a.VirusCheck)
	}
	return a.apply(ctx, env, "install", more)
}

// upgrade upgrades a package or "all", or installs it, and returns what Chocolatey printed.
func upgrade(ctx context.Context, env *module.Env, a upgradeArgs) (value.Value, error) {
	return a.apply(ctx, env, "upgrade", nil)
}

func (a upgradeArgs) apply(ctx context.Context, env *module.Env, verb string, more command) (value.Value, error) {
	if err := pkgjob.CheckNames(a.Name); err != nil {
		return nil, err
	}
	if strings.EqualFold(a.Name, "chocolatey") || a.Name == "all" {
		defer env.Memo.Forget(versionKey{})
	}
	c := command{verb, a.Name}.option("--version", a.Version).option("--source", a.Source).
		flag("--force", value.IsTrue(a.Force)).flag("--prerelease", value.IsTrue(a.Prerelease)).
		option("--installarguments", a.InstallArgs).flag("--overridearguments", a.OverrideArgs).
		flag("--forcex86", a.ForceX86).option("--packageparameters", a.PackageArgs)
	return append(append(c, more...), "--no-progress", "--yes").output(ctx, env, rebootInitiated, rebootRequired)
}

type updateArgs struct {
	Name       string      `salt:"name"`
	Source     string      `salt:"source,default=None"`
	Prerelease value.Value `salt:"pre_versions,default=False"`
}

// update is an older name of upgrade.
func update(ctx context.Context, env *module.Env, a updateArgs) (value.Value, error) {
	return upgrade(ctx, env, upgradeArgs{target: target{Name: a.Name}, Source: a.Source, Prerelease: a.Prerelease})
}

type missingArgs struct {
	target
	Source string `salt:"source,default=None"`
}

// installMissing is an older name of install.
func installMissing(ctx context.Context, env *module.Env, a missingArgs) (value.Value, error) {
	return installFrom(ctx, env, a.Source, a.target, installerArgs{})
}

func installFrom(ctx context.Context, env *module.Env, source string, t target, installer installerArgs) (value.Value, error) {
	return upgradeArgs{target: t, Source: source, installerArgs: installer}.apply(ctx, env, "install", nil)
}

type unversionedArgs struct {
	nameArgs
	installerArgs
}

type versionedArgs struct {
	target
	installerArgs
}

// installCygwin installs a package of Cygwin's.
func installCygwin(ctx context.Context, env *module.Env, a unversionedArgs) (value.Value, error) {
	return installFrom(ctx, env, "cygwin", target{Name: a.Name}, a.installerArgs)
}

// installWebPI installs a package of the Web Platform Installer's.
func installWebPI(ctx context.Context, env *module.Env, a unversionedArgs) (value.Value, error) {
	return installFrom(ctx, env, "webpi", target{Name: a.Name}, a.installerArgs)
}

// installGem installs a Ruby gem.
func installGem(ctx context.Context, env *module.Env, a versionedArgs) (value.Value, error) {
	return installFrom(ctx, env, "ruby", a.target, a.installerArgs)
}

// installPython installs a Python package.
func installPython(ctx context.Context, env *module.Env, a versionedArgs) (value.Value, error) {
	return installFrom(ctx, env, "python", a.target, a.installerArgs)
}

// installFeature turns on a feature of Windows.
func installFeature(ctx context.Context, env *module.Env, a nameArgs) (value.Value, error) {
	return installFrom(ctx, env, "windowsfeatures", target{Name: a.Name}, installerArgs{})
}

type uninstallArgs struct {
	target
	UninstallArgs string `salt:"uninstall_args,default=None"`
	OverrideArgs  bool   `salt:"override_args,default=False"`
	Force         bool   `salt:"force,default=False"`
}

// uninstall removes a package, and returns what Chocolatey printed. One that is not installed is no error.
func uninstall(ctx context.Context, env *module.Env, a uninstallArgs) (value.Value, error) {
	const notInstalled = 1 // or any other failure, which chocolatey.uninstalled finds out
	if err := pkgjob.CheckNames(a.Name); err != nil {
		return nil, err
	}
	c := command{"uninstall", a.Name}.option("--version", a.Version).option("--uninstallarguments", a.UninstallArgs).
		flag("--overridearguments", a.OverrideArgs).flag("--force", a.Force)
	return append(c, "--yes").output(ctx, env, notInstalled, unknownProduct, alreadyRemoved, rebootInitiated, rebootRequired)
}
