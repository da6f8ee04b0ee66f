package archivestate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pinch/internal/archive"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

func bullets(items []string) string { return "\n- " + strings.Join(items, "\n- ") }

// survey reports whether a member is missing, and names those whose place holds another type of file.
func (e *extraction) survey() (missing bool, misfits []string, err error) {
	for _, group := range []struct {
		names []string
		kind  fs.FileMode
	}{{e.listing.Dirs, fs.ModeDir}, {e.listing.Files, 0}, {e.listing.Links, fs.ModeSymlink}} {
		for _, name := range group.names {
			info, err := os.Lstat(filepath.Join(e.Name, name))
			switch {
			case errors.Is(err, fs.ErrNotExist):
				missing = true
			case errors.Is(err, syscall.ENOTDIR):
			case err != nil:
				return false, nil, err
			case info.Mode()&(fs.ModeDir|fs.ModeSymlink) != group.kind && path.Join("/", name) != "/":
				misfits = append(misfits, name)
			}
		}
	}
	return missing, misfits, nil
}

// judgeMisfits returns a result if paths of the wrong type end the state.
func (e *extraction) judgeMisfits(misfits []string) *module.Result {
	comment := fmt.Sprintf("The below paths (relative to %s) exist, but are the incorrect type "+
		"(file instead of directory, symlink instead of file, etc.).", e.Name)
	switch {
	case len(misfits) == 0:
	case e.env.Test && e.Clean:
		return new(module.Pending(comment+" Since the 'clean' option is enabled, the destination paths would be cleared "+
			"and the archive would be extracted.\n"+bullets(misfits), nil))
	case e.env.Test && e.CleanParent:
		return new(module.Pending(comment+" Since the 'clean_parent' option is enabled, the destination parent directory "+
			"would be removed first and then re-created and the archive would be extracted", nil))
	case !e.Clean && !e.CleanParent && !e.Force:
		return new(module.Failed(comment + " To proceed with extraction, set 'force' to True. Note that this will " +
			"remove these paths before extracting.\n" + bullets(misfits)))
	}
	return nil
}

func (e *extraction) converge(ctx context.Context) (module.Result, error) {
	missing, misfits, err := e.survey()
	if err != nil {
		return module.Result{}, err
	}
	if result := e.judgeMisfits(misfits); result != nil {
		return *result, nil
	}
	var reason string
	switch {
	case missing:
		reason = ", due to absence of one or more files/dirs"
	case e.Overwrite || len(misfits) > 0:
	case e.sumChanged():
		reason = ", due to source_hash update"
	default:
		return e.withOwnership(module.Unchanged("All files in archive are already present")), nil
	}
	if e.source.IsLocal() && e.sum.Hex != "" && !e.SkipVerify && !e.sum.Matches(e.file.Path) {
		return module.Failedf("%s does not match the desired source_hash %s", e.shown(), e.sum.Hex), nil
	}
	if e.env.Test {
		if e.Clean {
			reason = ", after cleaning destination path(s)" + reason
		}
		return module.Pending(fmt.Sprintf("Archive %s would be extracted to %s%s", e.shown(), e.Name, reason), nil), nil
	}
	if err := e.clear(misfits); err != nil {
		return module.Result{}, err
	}
	return e.extract(ctx, reason)
}

// clear removes what clean_parent, clean or force says must go.
func (e *extraction) clear(misfits []string) error {
	if !pypath.IsDir(e.Name) {
		return nil
	}
	if e.CleanParent {
		dir := filepath.Clean(e.Name)
		if dir == filepath.Dir(dir) || pypath.Within(pypath.Real(dir), e.file.Path) {
			return module.Errorf("Refusing to remove %s for 'clean_parent', since it holds the archive", e.Name)
		}
		if err := os.RemoveAll(dir); err != nil {
			return module.Errorf("Unable to remove the directory %s. The following errors were observed:\n\n- %v", e.Name, err)
		}
		e.changes.Set("removed", fmt.Sprintf("Directory %s was removed prior to the extraction", e.Name))
		return nil
	}
	target, err := archive.OpenTarget(e.Name)
	if err != nil {
		return err
	}
	defer target.Close()
	doomed := misfits
	if e.Clean {
		doomed = slices.Concat(e.topNames(), misfits)
	}
	removed := value.NewList()
	for _, name := range doomed {
		if !pypath.Lexists(filepath.Join(e.Name, name)) {
			continue
		}
		if err := target.Remove(name); err != nil {
			return module.Errorf("One or more paths could not be cleaned. The following errors were observed:\n\n- %v", err)
		}
		removed.Append(value.Str(e.Name + name))
		e.changes.Set("removed", removed)
	}
	return nil
}

// topNames returns the archive's top-level folders and files. Where the top is "./" or "/", they are those within it.
func (e *extraction) topNames() []string {
	top := e.listing.TopLevel()
	if !slices.Contains(top.Dirs, "./") && !slices.Contains(top.Dirs, "/") {
		return slices.Concat(top.Dirs, top.Files)
	}
	var names []string
	for _, name := range e.listing.All() {
		if first, _, _ := strings.Cut(path.Join("/", name)[1:], "/"); first != "" {
			names = append(names, first)
		}
	}
	return slices.Compact(names)
}
