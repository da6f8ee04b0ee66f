// Package inistate is Salt's ini state module.
package inistate

import (
	"cmp"
	"context"
	"fmt"

	"pinch/internal/ini"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("options_absent", optionsAbsent),
		module.DefState("options_present", optionsPresent),
		module.DefState("sections_absent", sectionsAbsent),
		module.DefState("sections_present", sectionsPresent),
	}
}

// edit is a file that a state changes in memory. A dry run reports the forecast instead of saving it.
type edit struct {
	*ini.File
	changes  *value.Dict
	forecast string
}

func (e *edit) say(format string, args ...any) { e.forecast += fmt.Sprintf(format, args...) + "\n" }

// record notes a change in a section, or outside any.
func (e *edit) record(section, key string, change value.Value) {
	switch {
	case section == "":
		e.changes.Set(key, change)
	case e.changes.Has(section):
		e.changes.GetDict(section).Set(key, change)
	default:
		e.changes.Set(section, value.DictOf(key, change))
	}
}

func within(section string) string {
	if section == "" {
		return ""
	}
	return " in section " + section
}

func apply(env *module.Env, path, separator, encoding string, change func(*edit) error) (module.Result, error) {
	file, err := ini.Open(path, separator, encoding)
	e := &edit{File: file, changes: value.NewDict()}
	if err == nil {
		err = change(e)
	}
	if err == nil && !env.Test {
		err = file.Save()
	}
	switch {
	case err != nil:
		return module.Failedf("%v", err), nil
	case env.Test && e.changes.Len() > 0:
		return module.Pending(e.forecast, nil), nil
	case env.Test:
		return module.Unchanged(cmp.Or(e.forecast, "No changes detected.")), nil
	case e.changes.Len() > 0:
		return module.Changed("Changes take effect", e.changes), nil
	}
	return module.Unchanged("No anomaly detected"), nil
}

type optionsAbsentArgs struct {
	Name      string      `salt:"name"`
	Sections  *value.Dict `salt:"sections,default=None"`
	Separator string      `salt:"separator,default='='"`
	Encoding  string      `salt:"encoding,default=None"`
}

// optionsAbsent takes options out of an INI file. sections maps each section to a list of its options; any other
// value stands for an option outside the sections.
func optionsAbsent(_ context.Context, env *module.Env, a optionsAbsentArgs) (module.Result, error) {
	return apply(env, a.Name, a.Separator, a.Encoding, func(e *edit) error {
		for name, listed := range a.Sections.All() {
			section, keys := value.String(name), value.Strings(listed)
			if options, isMapping := listed.(*value.Dict); isMapping {
				keys = value.Strings(value.NewList(options.Keys()...))
			} else if _, isList := value.Items(listed); !isList {
				section, keys = "", []string{section}
			}
			for _, key := range keys {
				if old := e.RemoveOption(section, key); old == nil {
					e.say("Key %s%s does not exist.", key, within(section))
				} else {
					e.say("Deleted key %s%s.", key, within(section))
					e.record(section, key, old)
				}
			}
		}
		return nil
	})
}

type sectionsArgs struct {
	Name      string      `salt:"name"`
	Sections  value.Value `salt:"sections,default=None"`
	Separator string      `salt:"separator,default='='"`
	Encoding  string      `salt:"encoding,default=None"`
}

func (a sectionsArgs) names() []string {
	if sections, isMapping := a.Sections.(*value.Dict); isMapping {
		return value.Strings(value.NewList(sections.Keys()...))
	}
	return value.Strings(a.Sections)
}

// sectionsPresent adds the sections that an INI file lacks, without options.
func sectionsPresent(_ context.Context, env *module.Env, a sectionsArgs) (module.Result, error) {
	return apply(env, a.Name, a.Separator, a.Encoding, func(e *edit) error {
		for _, name := range a.names() {
			added, err := e.Update(value.DictOf(name, value.NewDict()))
			if err != nil {
				return err
			}
			if e.changes.Update(added); added.Len() > 0 {
				e.say("Created new section %s.", name)
			} else {
				e.say("Section unchanged %s.", name)
			}
		}
		return nil
	})
}

// sectionsAbsent takes sections out of an INI file, with their options.
func sectionsAbsent(_ context.Context, env *module.Env, a sectionsArgs) (module.Result, error) {
	return apply(env, a.Name, a.Separator, a.Encoding, func(e *edit) error {
		for _, name := range a.names() {
			if old := e.RemoveSection(name); old == nil {
				e.say("Section %s does not exist.", name)
			} else {
				e.say("Deleted section %s.", name)
				e.changes.Set(name, old)
			}
		}
		return nil
	})
}
