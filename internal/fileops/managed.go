package fileops

import (
	"context"
	"io/fs"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

// Managed is a file as it should be.
type Managed struct {
	Name string
	// Content, if nil, leaves an existing file's content alone, and makes a new file empty.
	Content *Content
	Perms
	Tolerance
	MakeDirs bool
	DirMode  Mode
	Backup   string // "minion" or "both" keeps the old content; "" asks the configuration
	Check    CheckCommand

	ShowChanges, NewFileDiff bool
}

// Plan is what a file lacks.
type Plan struct {
	// Changes are those that a dry run reports.
	Changes *value.Dict
	// Matters says that the content changes by more than is tolerated.
	Matters bool

	existing fs.FileInfo // nil for a new file
	rewrite  bool
	secured  *value.Dict // how the ACL of the new content was changed
}

// Plan compares the file with how it should be. It writes nothing, and fetches nothing for a file that is right.
func (m *Managed) Plan(ctx context.Context, env *module.Env) (Plan, error) {
	plan, err := m.compare(ctx, env)
	if err == nil && m.FollowSymlinks && plan.Changes.Len() > 0 {
		_, err = host.FollowLinks(m.Name)
	}
	return plan, err
}

func (m *Managed) compare(ctx context.Context, env *module.Env) (Plan, error) {
	plan := Plan{Changes: value.NewDict(), secured: value.NewDict()}
	info, err := Stat(m.Name, m.FollowSymlinks)
	switch {
	case err != nil || (IsLink(info) && m.FollowSymlinks):
		return m.planNew(ctx, env)
	case !info.Mode().IsRegular() && !IsLink(info):
		return plan, module.Errorf("Specified target %s is not a regular file", m.Name)
	}
	plan.existing = info
	if m.Content != nil {
		if err := m.planContent(ctx, env, &plan); err != nil {
			return plan, Worded(err)
		}
	}
	lacking, err := m.Differences(ctx, env, m.Name, plan.existing)
	if err != nil {
		return plan, err
	}
	plan.Changes.Update(lacking)
	if m.Attrs != nil && !IsLink(info) {
		change, err := compareAttrs(ctx, m.Name, *m.Attrs)
		if change.needed() {
			plan.Changes.Set("attrs", *m.Attrs)
		}
		return plan, err
	}
	return plan, nil
}

func (m *Managed) planNew(ctx context.Context, env *module.Env) (Plan, error) {
	plan := Plan{Changes: value.DictOf("newfile", m.Name), Matters: true, rewrite: true, secured: value.NewDict()}
	if !m.NewFileDiff || m.Content == nil {
		return plan, nil
	}
	changes, _, err := m.Diff(Literal(nil), m.Content, "", "")
	if changes != "" {
		plan.Changes = value.DictOf("diff", m.shown(ctx, env, changes))
	}
	return plan, Worded(err)
}

func (m *Managed) planContent(ctx context.Context, env *module.Env, plan *Plan) error {
	readable, matters, changes := true, true, ""
	if IsLink(plan.existing) {
		// The file that takes the link's place takes after what it led to.
		changes = "Replace symbolic link with regular file"
		if readable = pypath.IsFile(m.Name); readable {
			plan.existing, _ = Stat(m.Name, true)
		}
	}
	if readable {
		same, err := m.Content.HeldBy(m.Name)
		if err != nil || (same && changes == "") {
			return err
		}
		if !same {
			if changes, matters, err = m.diff(); err != nil {
				return err
			}
		}
	}
	plan.rewrite, plan.Matters = true, matters
	plan.Changes.Set("diff", m.shown(ctx, env, changes))
	return nil
}

func (m *Managed) diff() (changes string, matters bool, err error) {
	if !m.ShowChanges && !m.Tolerates() {
		return HiddenDiff, true, nil
	}
	return m.Diff(FileContent("", m.Name), m.Content, "", "")
}

func (m *Managed) shown(ctx context.Context, env *module.Env, changes string) string {
	switch {
	case value.Truth(Option(ctx, env, "obfuscate_templates")):
		return ObfuscatedDiff
	case !m.ShowChanges:
		return HiddenDiff
	}
	return changes
}

// Option returns a setting that may also come from the grains or the pillar.
func Option(ctx context.Context, env *module.Env, name string) value.Value {
	if setting, err := env.Call(ctx, "config.option", name); err == nil {
		return setting
	}
	return env.Config.Get(name)
}

// outcome returns the result for the plan, marked so that no requisite fires if its changes are tolerated.
func (m *Managed) outcome(plan Plan, result module.Result) module.Result {
	if m.Tolerates() && !plan.Matters && result.Changes.Len() > 0 {
		return result.With("skip_req", true)
	}
	return result
}

// Unmanageable returns the result of a file whose source or target cannot be read.
func Unmanageable(err error) module.Result {
	return module.Failed("Unable to manage file: " + ErrorText(err))
}

// Preview returns the result of a dry run.
func (m *Managed) Preview(ctx context.Context, env *module.Env) module.Result {
	plan, err := m.Plan(ctx, env)
	if err != nil {
		return Unmanageable(err)
	}
	if plan.Changes.Len() == 0 {
		return module.Unchanged("The file " + m.Name + " is in the correct state")
	}
	return m.outcome(plan, module.Pending("The file "+m.Name+" is set to be changed\n"+
		"Note: No changes made, actual changes may\nbe different due to other states.", plan.Changes))
}

// Load takes the content from a source, and renders it if the template has an engine.
// Besides vars, the template sees the file's name, source, user, group, mode and attrs.
func (m *Managed) Load(ctx context.Context, env *module.Env, source Source, template Template, vars *value.Dict) (err error) {
	if m.Content, err = source.content(ctx, env, m.Name); err != nil || template.Engine == "" {
		return err
	}
	if source.LocalPath() == m.Name {
		return module.Invalidf("Source file cannot be the same as destination")
	}
	all := value.DictOf("name", m.Name, "source", source.URL, "user", m.User, "group", m.Group, "mode", m.Mode.Value(), "attrs", m.Attrs)
	all.Update(vars)
	m.Content, err = template.Render(ctx, env, m.Content, all)
	return err
}
