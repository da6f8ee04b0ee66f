package fileops

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// Apply brings the file to how it should be. New content has its owner and mode before it gets its name.
func (m *Managed) Apply(ctx context.Context, env *module.Env) module.Result {
	plan, err := m.Plan(ctx, env)
	if err != nil {
		return Unmanageable(err)
	}
	if plan.Changes.Len() == 0 {
		return module.Unchanged("File " + m.Name + " is in the correct state")
	}
	changes := value.NewDict()
	if plan.rewrite {
		if failure := m.write(ctx, env, plan); failure != nil {
			return *failure
		}
		changes = m.changesMade(ctx, env, plan)
	}
	rest, err := m.Enforce(ctx, env, m.Name)
	changes.Update(rest)
	switch {
	case err != nil:
		return module.Failed(err.Error()).WithChanges(changes)
	case changes.Has("new"):
		return module.Changed("Empty file", changes)
	}
	return m.outcome(plan, module.Changed("File "+m.Name+" updated", changes))
}

// write returns the result of a failure, or nil.
func (m *Managed) write(ctx context.Context, env *module.Env, plan Plan) *module.Result {
	content := cmp.Or(m.Content, Literal(nil))
	if err := content.Verify(m.Name); err != nil {
		return new(module.Failed(m.explain(err, plan)))
	}
	opts, err := m.writeOptions(ctx, env, plan)
	if err != nil {
		return new(module.Failed(err.Error()))
	}
	if refusal := m.Check.vet(ctx, env, content, opts); refusal != nil {
		return refusal
	}
	if dir := pypath.Dir(m.Name); !pypath.IsDir(dir) {
		if !m.MakeDirs {
			return new(module.Failed("Parent directory not present"))
		}
		if err := (Perms{Owner: m.Owner, Mode: cmp.Or(m.DirMode, m.Mode.ForFolders()), ACL: m.ACL}).MakeDirs(ctx, env, dir); err != nil {
			return new(Unmanageable(err))
		}
	}
	if OnWindows {
		opts.Secure = m.securing(plan.secured)
	}
	if plan.existing != nil && !IsLink(plan.existing) && m.wantsBackup(ctx, env) {
		opts.Check = func(string) error { return BackUp(env, m.backupName()) } // only once the new content is whole
	}
	if err := content.Write(m.Name, opts); err != nil {
		return new(module.Failed("Failed to commit change: " + ErrorText(err)))
	}
	if plan.existing == nil {
		label(ctx, env, m.Name)
	}
	return nil
}

func (m *Managed) explain(err error, plan Plan) string {
	mismatch, ok := errors.AsType[*checksumError](err)
	if !ok || plan.existing == nil {
		return err.Error()
	}
	mismatch.Subject = m.Content.URL
	return mismatch.Error() + ". If the 'source_hash' value refers to a remote file with multiple possible matches, " +
		"then it may be necessary to set 'source_hash_name'."
}

// writeOptions spells out what the file keeps as well, since a link that is replaced has nothing to hand down.
func (m *Managed) writeOptions(ctx context.Context, env *module.Env, plan Plan) (host.WriteOptions, error) {
	opts, err := m.WriteOptions(ctx, env)
	if err != nil || plan.existing == nil || IsLink(plan.existing) || OnWindows {
		return opts, err
	}
	if m.Mode == "" {
		opts.Mode, opts.ExactMode = plan.existing.Mode(), true
		if !m.FollowSymlinks && pypath.IsLink(m.Name) {
			opts.Mode = opts.Mode.Perm() // anyone can make a link to a setuid program
		} else if opts.Owner != nil {
			opts.Mode = ModeUnder(plan.existing, *opts.Owner)
		}
	}
	if ids := host.OwnerOf(plan.existing); os.Geteuid() == 0 {
		if opts.Owner != nil && opts.Owner.UID >= 0 {
			ids.UID = opts.Owner.UID
		}
		if opts.Owner != nil && opts.Owner.GID >= 0 {
			ids.GID = opts.Owner.GID
		}
		opts.Owner = &ids
	}
	return opts, nil
}

func (m *Managed) wantsBackup(ctx context.Context, env *module.Env) bool {
	mode := m.Backup
	if mode == "" {
		mode = value.String(Option(ctx, env, "backup_mode"))
	}
	return mode == "minion" || mode == "both"
}

func (m *Managed) backupName() string {
	if m.FollowSymlinks && pypath.IsLink(m.Name) {
		return pypath.Real(m.Name)
	}
	return m.Name
}

// changesMade reports a write as Salt does, which first makes a private file and then gives it an owner and a mode.
func (m *Managed) changesMade(ctx context.Context, env *module.Env, plan Plan) *value.Dict {
	if plan.existing != nil {
		plan.Changes.Delete("attrs")
		return plan.Changes
	}
	changes := value.DictOf("new", "file "+m.Name+" created")
	if m.Content != nil {
		changes = value.DictOf("diff", cmp.Or(plan.Changes.GetStr("diff"), "New file"))
	}
	if OnWindows {
		changes.Update(plan.secured)
		return changes
	}
	changes.Update(m.Owner.Differences(ctx, env, OwnerOfNewFiles(pypath.Dir(m.Name))))
	mode := m.Mode
	if info, err := os.Stat(m.Name); err == nil && mode == "" && m.Content != nil && m.Content.URL != "" {
		mode = ModeFrom(info.Mode())
	}
	if mode != "" && mode != "0600" {
		changes.Set("mode", mode.Value())
	}
	return changes
}

// OwnerOfNewFiles returns the owner that this process gives a file in dir unless it names another.
func OwnerOfNewFiles(dir string) host.Ownership {
	ids := host.Ownership{UID: os.Geteuid(), GID: os.Getegid()}
	if info, err := os.Stat(dir); err == nil && info.Mode()&fs.ModeSetgid != 0 {
		ids.GID = host.OwnerOf(info).GID
	}
	return ids
}

// label gives a new file the SELinux context that the policy has for its name, in place of that of its folder.
func label(ctx context.Context, env *module.Env, path string) {
	if enforcing, _ := os.ReadFile("/sys/fs/selinux/enforce"); string(enforcing) == "1" && host.Which("restorecon") != "" {
		if _, err := host.Tool(ctx, "restorecon", path); err != nil {
			env.Log.Warn("Could not set the SELinux context", "path", path, "error", err)
		}
	}
}
