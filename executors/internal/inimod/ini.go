// Package inimod is Salt's ini execution module.
package inimod

import (
	"context"

	"pinch/internal/ini"
	"pinch/internal/module"
	"pinch/internal/value"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("get_ini", getIni),
		module.Def("get_option", getOption),
		module.Def("get_section", getSection),
		module.Def("remove_option", removeOption),
		module.Def("remove_section", removeSection),
		module.Def("set_option", setOption),
	}
}

type format struct {
	Separator string `salt:"separator,default='='"`
	Encoding  string `salt:"encoding,default=None"`
}

// use opens a file for work, and saves it if that has changed it.
func (f format) use(path string, work func(*ini.File) value.Value) (value.Value, error) {
	file, err := ini.Open(path, f.Separator, f.Encoding)
	if err != nil {
		return nil, err
	}
	return value.OrNone(work(file)), file.Save()
}

type fileArgs struct {
	FileName string `salt:"file_name"`
	format
}

// getIni returns a whole file: its options outside any section, and each section as a dictionary.
func getIni(_ context.Context, _ *module.Env, a fileArgs) (value.Value, error) {
	return a.use(a.FileName, func(f *ini.File) value.Value { return f.Dict() })
}

type sectionArgs struct {
	FileName string `salt:"file_name"`
	Section  string `salt:"section"`
	format
}

// getSection returns the options of a section, which are none if it is missing.
func getSection(_ context.Context, _ *module.Env, a sectionArgs) (value.Value, error) {
	return a.use(a.FileName, func(f *ini.File) value.Value {
		if options := f.Section(a.Section); options != nil {
			return options
		}
		return value.NewDict()
	})
}

// removeSection takes a section out of a file, and returns the options that it had.
func removeSection(_ context.Context, _ *module.Env, a sectionArgs) (value.Value, error) {
	return a.use(a.FileName, func(f *ini.File) value.Value {
		if options := f.RemoveSection(a.Section); options != nil {
			return options
		}
		return value.None
	})
}

type optionArgs struct {
	FileName string `salt:"file_name"`
	Section  string `salt:"section"`
	Option   string `salt:"option"`
	format
}

// getOption returns the value of an option, or None. The section None is what comes before the first header.
func getOption(_ context.Context, _ *module.Env, a optionArgs) (value.Value, error) {
	return a.use(a.FileName, func(f *ini.File) value.Value { return f.Section(a.Section).Get(a.Option) })
}

// removeOption takes an option out of a file, and returns the value that it had.
func removeOption(_ context.Context, _ *module.Env, a optionArgs) (value.Value, error) {
	return a.use(a.FileName, func(f *ini.File) value.Value { return f.RemoveOption(a.Section, a.Option) })
}

type setOptionArgs struct {
	FileName string      `salt:"file_name"`
	Sections *value.Dict `salt:"sections,default=None"`
	format
	NoSpaces bool `salt:"no_spaces,default=False"`
}

// setOption sets options, given as a dictionary of sections, and returns what has changed. Other lines stay as they are.
func setOption(_ context.Context, _ *module.Env, a setOptionArgs) (value.Value, error) {
	file, err := ini.Open(a.FileName, a.Separator, a.Encoding)
	if err != nil {
		return nil, err
	}
	file.NoSpaces = a.NoSpaces
	changes, err := file.Update(a.Sections)
	if err != nil {
		return nil, err
	}
	return changes, file.Save()
}
