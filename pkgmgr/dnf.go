package pkgmgr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/host"
)

// DNF drives rpm, and dnf5, dnf or yum.
type DNF struct{ Options }

// Program returns the first of "dnf5", "dnf" and "yum" that is installed, or "".
func (DNF) Program() string {
	for _, name := range []string{"dnf5", "dnf", "yum"} {
		if host.Which(name) != "" {
			return name
		}
	}
	return ""
}

func (d DNF) invocation(args []string) invocation {
	return invocation{
		// Left alone, dnf and yum wait for a lock without end.
		argv: append([]string{d.Program(), "--setopt=exit_on_lock=True"}, args...),
		lockedOut: func(r Result) bool {
			const lockExitCode = 200
			return r.Code == lockExitCode || containsAny(r.Stdout+r.Stderr,
				"can't create transaction lock", "holding the yum lock", "Failed to obtain rpm transaction lock")
		},
	}
}

// Run runs the program for a change. args must answer its questions.
func (d DNF) Run(ctx context.Context, args ...string) (Result, error) {
	in := d.invocation(args)
	in.changes = true
	return d.run(ctx, in)
}

// Query runs the program for something that installs and removes nothing.
func (d DNF) Query(ctx context.Context, args ...string) (Result, error) {
	return d.run(ctx, d.invocation(args))
}

// Stamp returns a text that changes whenever the answer of Installed may have.
func (DNF) Stamp() string {
	return stamp("/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages", "/usr/lib/sysimage/rpm/rpmdb.sqlite")
}

const rpmFormat = "--queryformat=%{NAME} %{EPOCHNUM}:%{VERSION}-%{RELEASE} %{ARCH} %{INSTALLTIME}\n"

// Installed lists the installed packages by name, the oldest version first.
func (DNF) Installed(ctx context.Context) ([]Package, error) {
	out, err := host.Tool(ctx, "rpm", "--query", "--all", "--nodigest", "--nosignature", rpmFormat)
	packages := parseRPMs(out)
	slices.SortFunc(packages, func(a, b Package) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), CompareRPM(a.Version, b.Version))
	})
	return packages, err
}

// Inspect describes an .rpm file.
func (DNF) Inspect(ctx context.Context, path string) (Package, error) {
	out, err := host.Tool(ctx, "rpm", "--query", "--package", "--nosignature", "--nomanifest", rpmFormat, "--", path)
	if packages := parseRPMs(out); len(packages) == 1 {
		return packages[0], nil
	}
	return Package{}, fmt.Errorf("Unable to get info for %s: %w", path, cmp.Or(err, errors.New("it is not one package")))
}

func parseRPMs(out string) []Package {
	var packages []Package
	for line := range strings.Lines(out) {
		f := strings.Fields(line)
		if len(f) != 4 {
			continue
		}
		p := Package{Name: f[0], Version: strings.TrimPrefix(f[1], "0:"), Arch: f[2]}
		if seconds, _ := strconv.ParseInt(f[3], 10, 64); seconds > 0 {
			p.InstallTime = time.Unix(seconds, 0)
		}
		packages = append(packages, p)
	}
	return packages
}

// List returns what the program's list command shows for args, the newest first.
func (d DNF) List(ctx context.Context, args ...string) ([]Package, error) {
	result, err := d.Query(ctx, append([]string{"--quiet", "list"}, args...)...)
	if err == nil && result.Code != 0 && !containsAny(strings.ToLower(result.Stderr), "no matching packages", "no matches found") {
		err = fmt.Errorf("%s list failed: %s", d.Program(), cmp.Or(result.Stderr, result.Stdout))
	}
	packages := parseListing(result.Stdout)
	slices.SortStableFunc(packages, func(a, b Package) int { return CompareRPM(b.Version, a.Version) })
	return packages, err
}

// parseListing reads rows of name.arch, version and repository. A long row goes on in an indented line.
func parseListing(out string) []Package {
	var packages []Package
	var row []string
	for line := range strings.Lines(out) {
		if !strings.HasPrefix(line, " ") {
			row = nil
		}
		row = append(row, strings.Fields(line)...)
		if len(row) != 3 || !isDigit(row[1][0]) && !strings.Contains(row[1], "-") {
			continue
		}
		if dot := strings.LastIndexByte(row[0], '.'); dot > 0 {
			packages = append(packages, Package{Name: row[0][:dot], Arch: row[0][dot+1:], Version: row[1], Repo: strings.TrimPrefix(row[2], "@")})
		}
	}
	return packages
}

// Locks returns the entries of the versionlock plugin, such as "bash-0:5.1.8-9.el9.*".
func (d DNF) Locks(ctx context.Context) ([]string, error) {
	result, err := d.Query(ctx, "--quiet", "versionlock", "list")
	if err == nil && result.Code != 0 {
		err = fmt.Errorf("%s versionlock failed: %s", d.Program(), cmp.Or(result.Stderr, result.Stdout))
	}
	return parseLocks(result.Stdout), err
}

// parseLocks reads the one-word lines of dnf and yum, and the pairs of lines of dnf5.
func parseLocks(out string) []string {
	var locks []string
	var name string
	for line := range strings.Lines(out) {
		switch f := strings.Fields(line); {
		case len(f) == 1 && strings.Count(f[0], "-") >= 2 && f[0][0] != '!':
			locks = append(locks, f[0])
		case len(f) == 3 && f[0] == "Package":
			name = f[2]
		case len(f) == 3 && f[0] == "evr" && f[1] == "=":
			if !strings.Contains(f[2], ":") {
				f[2] = "0:" + f[2]
			}
			locks = append(locks, name+"-"+f[2]+".*")
		}
	}
	return locks
}
