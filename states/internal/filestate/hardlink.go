package filestate

import (
	"context"
	"os"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type hardlinkArgs struct {
	Name     module.Path `salt:"name"`
	Target   string      `salt:"target"`
	Force    bool        `salt:"force,default=False"`
	MakeDirs bool        `salt:"makedirs,default=False"`
	ownerArgs
	DirMode value.Value    `salt:"dir_mode,default=None"`
	_       module.Ignored `salt:"**kwargs"`
	ownerAlias
}

// occupant is what has the name that a hard link should have.
type occupant int

const (
	vacant occupant = iota
	loneFile
	otherLink
	rightLink
)

func (a hardlinkArgs) occupant() occupant {
	info, err := os.Lstat(string(a.Name))
	if err != nil {
		return vacant
	}
	if target, err := os.Lstat(a.Target); err == nil && os.SameFile(info, target) {
		return rightLink
	}
	if fileops.InodeOf(info).Links > 1 {
		return otherLink
	}
	return loneFile
}

// hardlink makes name a hard link to target. A file in the way that has no other name needs force.
// The owner and dir_mode are for the folders that makedirs makes.
func hardlink(ctx context.Context, env *module.Env, a hardlinkArgs) (module.Result, error) {
	if err := needName(a.Name, "hardlink"); err != nil {
		return refused(err)
	}
	name, owner := string(a.Name), completed(ctx, env, a.owner(a.ownerAlias))
	if err := preflight(ctx, env, owner, "file", name, "target", a.Target); err != nil {
		return refused(err)
	}
	found, dir := a.occupant(), pypath.Dir(name)
	switch {
	case !pypath.Exists(a.Target):
		return failedf("Target %s for hard link does not exist", a.Target)
	case pypath.IsDir(name):
		return failedf("Unable to hard link to directory %s", name)
	case pypath.IsDir(a.Target):
		return failedf("Unable to hard link from directory %s", a.Target)
	case env.Test:
		return a.preview(found)
	case found == rightLink:
		return unchangedf("Target of hard link %s is already pointing to %s", name, a.Target)
	case found == loneFile && !a.Force:
		return failedf("File exists where the hard link %s should be", name)
	case !a.MakeDirs && !pypath.IsDir(dir):
		return failedf("Directory %s for hard link is not present", dir)
	}
	if err := fileops.MakeDirs(ctx, env, dir, owner, fileops.ModeOf(a.DirMode)); err != nil {
		return refused(err)
	}
	return a.link(found)
}

func (a hardlinkArgs) link(found occupant) (module.Result, error) {
	name, changes, attempt, deed := string(a.Name), value.NewDict(), "create new", "Created new"
	switch found {
	case otherLink:
		attempt, deed = "set target of", "Set target of"
	case loneFile:
		changes.Set("forced", "File for hard link was forcibly replaced")
	}
	if err := fileops.Install(name, func(temp string) error { return os.Link(a.Target, temp) }); err != nil {
		return failedf("Unable to %s hard link %s -> %s: Could not create '%s': %s", attempt, name, a.Target, name, fileops.ErrorText(err))
	}
	changes.Set("new", name)
	return changedf(changes, "%s hard link %s -> %s", deed, name, a.Target)
}

func (a hardlinkArgs) preview(found occupant) (module.Result, error) {
	name := string(a.Name)
	switch {
	case found == vacant:
		return pendingf(value.DictOf("new", name), "Hard link %s to %s is set for creation", name, a.Target)
	case found == rightLink:
		return unchangedf("The hard link %s is presently targetting %s", name, a.Target) //nolint:misspell // Salt's text
	case found == otherLink:
		return pendingf(value.DictOf("change", name), "Link %s target is set to be changed to %s", name, a.Target)
	case a.Force:
		return pendingf(nil, "The file or directory %s is set for removal to make way for a new hard link targeting %s", name, a.Target)
	}
	return failedf("File or directory exists where the hard link %s should be. Did you mean to use force?", name)
}
