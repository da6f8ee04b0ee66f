package inistate

import (
	"context"

	"pinch/internal/ini"
	"pinch/internal/module"
	"pinch/internal/value"
)

type optionsPresentArgs struct {
	Name      string      `salt:"name"`
	Sections  *value.Dict `salt:"sections,default=None"`
	Separator string      `salt:"separator,default='='"`
	Strict    bool        `salt:"strict,default=False"`
	Encoding  string      `salt:"encoding,default=None"`
	NoSpaces  bool        `salt:"no_spaces,default=False"`
}

// optionsPresent sets options in an INI file, and keeps its other lines, encoding and line endings. With strict,
// the options and sections that are not named are removed.
func optionsPresent(_ context.Context, env *module.Env, a optionsPresentArgs) (module.Result, error) {
	loose, sections := value.NewDict(), value.NewDict()
	for key, v := range a.Sections.All() {
		if options, isSection := v.(*value.Dict); isSection {
			sections.Set(value.String(key), withTextKeys(options))
		} else {
			loose.Set(value.String(key), v)
		}
	}
	strict := a.Strict && a.Sections.Len() > 0
	return apply(env, a.Name, a.Separator, a.Encoding, func(e *edit) error {
		e.NoSpaces = a.NoSpaces
		if err := e.set("", loose); err != nil {
			return err
		}
		if strict {
			e.pruneTop(loose, sections)
		}
		for name := range sections.Fields() {
			if strict {
				e.prune(name, sections.GetDict(name), "Deleted")
			}
			if err := e.set(name, sections.GetDict(name)); err != nil {
				return err
			}
		}
		return nil
	})
}

func withTextKeys(options *value.Dict) *value.Dict {
	converted := value.NewDict()
	for key, v := range options.All() {
		converted.Set(value.String(key), v)
	}
	return converted
}

func (e *edit) set(section string, options *value.Dict) error {
	current := e.Section(section)
	for key, v := range options.Fields() {
		if current.Get(key) == value.Str(value.String(v)) {
			e.say("Unchanged key %s%s.", key, within(section))
		} else {
			e.say("Changed key %s%s.", key, within(section))
		}
	}
	changes, err := e.Update(value.DictOf(section, options))
	if section != "" {
		changes = changes.GetDict(section)
	}
	for key, change := range changes.Fields() {
		e.record(section, key, change)
	}
	return err
}

func (e *edit) prune(section string, kept *value.Dict, verb string) {
	for key := range e.Section(section).Fields() {
		if !kept.Has(key) {
			e.say("%s key %s%s.", verb, key, within(section))
			e.record(section, key, ini.Change(e.RemoveOption(section, key), nil))
		}
	}
}

func (e *edit) pruneTop(loose, sections *value.Dict) {
	e.prune("", loose, "Removed")
	for name, v := range e.Dict().Fields() {
		if _, isSection := v.(*value.Dict); isSection && !sections.Has(name) {
			e.say("Removed section %s.", name)
			e.changes.Set(name, ini.Change(e.RemoveSection(name), nil))
		}
	}
}
