package pkgstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/output"
	"pinch/internal/pkgspec"
	"pinch/internal/value"
)

// maxSummary is the length from which Salt counts packages rather than name them.
const maxSummary = 20

// summary collects the lines of a comment, and whether any tells of a failure.
type summary struct {
	lines  []string
	failed bool
}

func (s *summary) add(lines ...string) { s.lines = append(s.lines, lines...) }

func (s *summary) fail(lines ...string) {
	s.add(lines...)
	s.failed = true
}

func (s *summary) result(separator string, changes *value.Dict) module.Result {
	if s.failed {
		return module.Failed(strings.Join(s.lines, separator)).WithChanges(changes)
	}
	return module.Changed(strings.Join(s.lines, separator), changes)
}

// report checks what an installation has achieved.
func (in *installation) report(ctx context.Context, changes *value.Dict, holds holdResults) (module.Result, error) {
	current, err := in.inventory(ctx)
	if err != nil {
		return module.Failed(err.Error()).WithChanges(changes), nil
	}
	matcher := in.matcher(ctx, in.args.IgnoreEpoch)
	arrived, failed := partition(in.missing, func(t pkgspec.Target) bool {
		if t.Source != "" {
			return changes.Has(t.Name)
		}
		if in.onWindows() && t.Version == "latest" {
			return installerWorked(changes, t.Name) && len(current[t.Name]) > 0
		}
		name, _, _ := strings.Cut(t.Name, "=") // apt takes a version in the name
		return matcher.Any(in.versionsOf(ctx, current, name), t.Version)
	})
	_, present := partition(in.desired, func(t pkgspec.Target) bool { return in.missing.Has(t.Name) || in.again.Has(t.Name) })

	var s summary
	if len(failed) > 0 {
		s.fail("The following packages failed to install/update: " + describe(failed))
	}
	if names := describe(arrived); len(names) >= maxSummary {
		s.add(countOf(len(arrived)) + " installed/updated.")
	} else if names != "" {
		s.add("The following packages were installed/updated: " + names)
	}
	for _, h := range holds.changed {
		s.add(h.Comment)
		addHoldChange(changes, h)
	}
	if len(present) > maxSummary {
		s.add(countOf(len(present)) + " already installed")
	} else if len(present) > 0 {
		s.add("The following packages were already installed: " + describe(present))
	}
	for _, h := range holds.unchanged {
		s.add(h.Comment)
	}
	for _, h := range holds.other {
		s.fail(h.Comment)
	}
	for _, t := range in.again {
		in.reportReinstall(ctx, &s, t, changes)
	}
	return s.result("\n", changes), nil
}

// installerWorked reads the return of Windows' pkg.install, which also has an entry for a package that failed.
func installerWorked(changes *value.Dict, name string) bool {
	entry := changes.GetDict(name)
	return entry.GetBool("new") || strings.HasPrefix(entry.GetStr("install status"), "success")
}

// addHoldChange writes a change of hold under the package's change of version.
func addHoldChange(changes *value.Dict, h holdResult) {
	entry := changes.GetDict(h.name)
	if entry == nil {
		changes.Set(h.name, value.DictOf("new", h.Changes.GetStr("new")))
		return
	}
	for _, side := range []string{"new", "old"} {
		text := entry.GetStr(side)
		if text != "" {
			text += "\n"
		}
		entry.Set(side, text+h.Changes.GetStr(side))
	}
}

func (in *installation) reportReinstall(ctx context.Context, s *summary, t pkgspec.Target, changes *value.Dict) {
	done := fmt.Sprintf("Package %s was reinstalled.", t)
	failed := fmt.Sprintf("Reinstall was not successful for package %s.", t)
	if in.args.Reinstall {
		if changes.Has(in.normalizer(ctx)(t.Name)) && (!in.onWindows() || installerWorked(changes, t.Name)) {
			s.add(done)
		} else {
			s.fail(failed)
		}
		return
	}
	switch left, err := in.verify(ctx, t.Name); {
	case err != nil:
		s.fail(failed, err.Error())
	case value.Truth(left):
		s.fail(failed+" The following files could not be remediated:", output.Nested(left))
	default:
		s.add(done+" The following files were remediated:", output.Nested(in.altered[t.Name]))
	}
}
