package pkgmgr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"pinch/internal/host"
)

// Apt drives apt and dpkg.
type Apt struct{ Options }

func aptInvocation(argv ...string) invocation {
	return invocation{
		argv: argv,
		env:  []string{"DEBIAN_FRONTEND=noninteractive", "APT_LISTBUGS_FRONTEND=none", "APT_LISTCHANGES_FRONTEND=none", "UCF_FORCE_CONFFOLD=1"},
		lockedOut: func(r Result) bool {
			// A package's script that calls apt meets the lock of this very run, however often that is tried.
			return containsAny(r.Stderr, "Could not get lock", "locked by another process") &&
				!strings.Contains(r.Stderr, "dpkg: error processing")
		},
	}
}

// Get runs apt-get. It asks no questions about a package's settings, but args must answer apt's own.
func (a Apt) Get(ctx context.Context, args ...string) (Result, error) {
	// With a terminal of dpkg's own, a failing script's complaint would be lost in the standard output.
	in := aptInvocation(append([]string{"apt-get", "-o", "Dpkg::Use-Pty=0"}, args...)...)
	in.changes = true
	return a.run(ctx, in)
}

// Update fetches the package lists.
func (a Apt) Update(ctx context.Context) (Result, error) {
	return a.run(ctx, aptInvocation("apt-get", "-q", "update"))
}

// Stamp returns a text that changes whenever the answer of Installed may have.
func (Apt) Stamp() string { return stamp("/var/lib/dpkg/status", "/var/lib/dpkg/updates") }

// Installed lists every package that dpkg keeps a version for, also those removed or half installed: see Status.
func (Apt) Installed(ctx context.Context) ([]Package, error) {
	out, err := host.Tool(ctx, "dpkg-query", "--show", "--showformat=${Status} ${Package} ${Version} ${Architecture}\n")
	var packages []Package
	for line := range strings.Lines(out) {
		if f := strings.Fields(line); len(f) == 6 {
			packages = append(packages, Package{Selection: f[0], Status: f[2], Name: f[3], Version: f[4], Arch: f[5]})
		}
	}
	return packages, err
}

// Inspect describes a .deb file.
func (Apt) Inspect(ctx context.Context, path string) (Package, error) {
	out, err := host.Tool(ctx, "dpkg-deb", "--show", "--showformat=${Package} ${Version} ${Architecture}", "--", path)
	if failed, ok := errors.AsType[*host.ExitError](err); ok {
		return Package{}, fmt.Errorf("Unable to get info for %s: %s", path, failed.Reason())
	} else if err != nil {
		return Package{}, err
	}
	f := strings.Fields(out)
	if len(f) != 3 {
		return Package{}, fmt.Errorf("Unable to get name, version and arch for %s", path)
	}
	return Package{Name: f[0], Version: f[1], Arch: f[2]}, nil
}

// Candidates maps packages to the versions that apt would install, preferring release if that is not "".
// A package that apt knows but cannot install gets "", and one that it does not know is left out.
func (a Apt) Candidates(ctx context.Context, release string, names ...string) (map[string]string, error) {
	argv := slices.Concat([]string{"apt-cache", "-q", "policy"}, releaseOption(release), []string{"--"}, names)
	result, err := a.run(ctx, aptInvocation(argv...))
	if err == nil && result.Code != 0 {
		err = errors.New(result.Stderr)
	}
	candidates := map[string]string{}
	var name string
	for line := range strings.Lines(result.Stdout) {
		if !strings.HasPrefix(line, " ") {
			name = strings.TrimSuffix(strings.TrimSpace(line), ":")
		} else if version, ok := strings.CutPrefix(strings.TrimSpace(line), "Candidate: "); ok {
			candidates[name] = strings.TrimPrefix(version, "(none)")
		}
	}
	return candidates, err
}

// Versions lists each version that apt knows of the named packages, or of all, the newest first.
func (a Apt) Versions(ctx context.Context, names ...string) ([]Package, error) {
	argv := []string{"apt-cache", "dump"}
	if len(names) > 0 {
		argv = append([]string{"apt-cache", "show", "--"}, names...)
	}
	result, err := a.run(ctx, aptInvocation(argv...)) // it fails if it knows none of the names
	var packages []Package
	var name string
	for line := range strings.Lines(result.Stdout) {
		if len(names) == 0 {
			line = strings.TrimPrefix(line, " ")
		}
		switch key, text, _ := strings.Cut(strings.TrimRight(line, "\n"), ": "); key {
		case "Package":
			name = text
		case "Version":
			packages = append(packages, Package{Name: name, Version: text})
		}
	}
	return packages, err
}

// Upgrades lists what an upgrade would install or, with dist, a dist-upgrade.
func (a Apt) Upgrades(ctx context.Context, release string, dist bool) ([]Package, error) {
	argv := []string{"apt-get", "--just-print", "upgrade"}
	if dist {
		argv[2] = "dist-upgrade"
	}
	result, err := a.run(ctx, aptInvocation(append(argv, releaseOption(release)...)...))
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("Failed to get upgrades: %s", cmp.Or(result.Stderr, result.Stdout))
	}
	var packages []Package
	for line := range strings.Lines(result.Stdout) {
		if f := strings.Fields(line); len(f) > 2 && f[0] == "Conf" {
			packages = append(packages, Package{Name: f[1], Version: strings.TrimPrefix(f[2], "(")})
		}
	}
	return packages, err
}

func releaseOption(release string) []string {
	if release == "" {
		return nil
	}
	return []string{"-o", "APT::Default-Release=" + release}
}

// Select sets the Selection of packages, and so holds or frees them.
func (a Apt) Select(ctx context.Context, selection string, names ...string) error {
	in := aptInvocation("dpkg", "--set-selections")
	for _, name := range names {
		in.stdin += name + " " + selection + "\n"
	}
	return a.changeSelections(ctx, in)
}

// ClearSelections marks every package that is not essential for removal.
func (a Apt) ClearSelections(ctx context.Context) error {
	return a.changeSelections(ctx, aptInvocation("dpkg", "--clear-selections"))
}

func (a Apt) changeSelections(ctx context.Context, in invocation) error {
	result, err := a.run(ctx, in)
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("Running %s failed: %s", strings.Join(in.argv, " "), result.Stderr)
	}
	// apt trusts its cache while dpkg's status keeps its size and its second, as it does when a hold moves quickly from
	// one package to another. apt makes the file anew, and a host may have none.
	_ = os.Remove("/var/cache/apt/pkgcache.bin")
	return err
}
