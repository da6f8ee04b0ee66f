package fileops

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Perms is the metadata that a file should have. What is left out stays as it is.
type Perms struct {
	Owner
	Mode Mode
	// Attrs are the letters of chattr.
	Attrs          *string
	FollowSymlinks bool
	ACL            ACL
}

// Differences returns the changes that Enforce would make to the file that info describes, but for its Attrs.
func (p Perms) Differences(ctx context.Context, env *module.Env, path string, info fs.FileInfo) (*value.Dict, error) {
	if OnWindows {
		return p.secure(path, true)
	}
	return p.differences(ctx, env, info), nil
}

// differences returns the "user", "group" and "mode" of p that a file lacks. A link has no mode to differ.
func (p Perms) differences(ctx context.Context, env *module.Env, info fs.FileInfo) *value.Dict {
	changes := p.Owner.Differences(ctx, env, host.OwnerOf(info))
	if p.Mode != "" && !IsLink(info) && p.Mode != ModeFrom(info.Mode()) {
		changes.Set("mode", p.Mode.Value())
	}
	return changes
}

// Enforce gives path the metadata, or in a dry run only looks, and returns Salt's changes.
// After an error they are those that were made before it.
func (p Perms) Enforce(ctx context.Context, env *module.Env, path string) (*value.Dict, error) {
	return p.enforce(ctx, env, nil, path)
}

func (p Perms) enforce(ctx context.Context, env *module.Env, tree *Tree, path string) (*value.Dict, error) {
	info, err := tree.stat(path, p.FollowSymlinks)
	if err != nil {
		return value.NewDict(), module.PathError(module.Path(path), err)
	}
	if OnWindows {
		return p.secure(path, env.Test)
	}
	changes := p.differences(ctx, env, info)
	if changes.Len() > 0 && p.FollowSymlinks && !IsLink(info) {
		end, err := host.FollowLinks(path)
		if err != nil {
			return value.NewDict(), module.Errorf("%w", err)
		}
		p.FollowSymlinks = false
		return p.enforce(ctx, env, nil, end)
	}
	if changes.Len() > 0 && !env.Test {
		if err := p.set(ctx, env, tree, path, info, changes); err != nil {
			return changes, err
		}
	}
	if p.Attrs != nil && info.Mode().IsRegular() {
		err = enforceAttrs(ctx, env, path, *p.Attrs, changes)
	}
	return changes, err
}

// set makes the changes, and takes those that fail out of them.
func (p Perms) set(ctx context.Context, env *module.Env, tree *Tree, path string, info fs.FileInfo, changes *value.Dict) error {
	if dir, name := filepath.Split(path); tree == nil && filepath.IsLocal(name) {
		tree, _ = OpenTree(dir) // or chmod would follow a link that has taken the file's place
		defer tree.Close()
	}
	ids, err := p.IDs(ctx, env)
	mode := ModeUnder(info, ids)
	if err == nil && p.Mode != "" {
		mode, err = p.Mode.Bits()
	}
	if err == nil {
		err = tree.chown(path, info, ids, mode)
	}
	// Some file systems accept these calls and do nothing, so the outcome is read back.
	after, statErr := tree.stat(path, p.FollowSymlinks)
	if statErr != nil {
		return module.PathError(module.Path(path), statErr)
	}
	var failure error
	for what, wanted := range p.differences(ctx, env, after).Fields() {
		changes.Delete(what)
		if failure == nil {
			failure = failedChange(what, wanted, err)
		}
	}
	return failure
}

func failedChange(what string, wanted value.Value, cause error) error {
	if _, fromSystem := errors.AsType[*fs.PathError](cause); fromSystem {
		return module.Errorf("Failed to change %s to %s: %s", what, value.String(wanted), ErrorText(cause))
	}
	return module.Errorf("Failed to change %s to %s", what, value.String(wanted))
}

// WriteOptions returns the options under which a write gives a file this owner and mode, or ACL, from its first moment.
func (p Perms) WriteOptions(ctx context.Context, env *module.Env) (host.WriteOptions, error) {
	opts := host.WriteOptions{FollowSymlinks: p.FollowSymlinks, ExactMode: p.Mode != ""}
	ids, err := p.IDs(ctx, env)
	if err != nil || OnWindows {
		return host.WriteOptions{FollowSymlinks: p.FollowSymlinks, Secure: p.securing(value.NewDict())}, err
	}
	if ids.UID >= 0 || ids.GID >= 0 {
		opts.Owner = &ids
	}
	opts.Mode, err = p.Mode.Bits()
	return opts, err
}

// securing returns a host.WriteOptions.Secure that adds what it changes to made.
func (p Perms) securing(made *value.Dict) func(path string) error {
	return func(path string) error {
		changes, err := p.secure(path, false)
		made.Update(changes)
		return err
	}
}
