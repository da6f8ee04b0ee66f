package filemod

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/fileops"
	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type findArgs struct {
	Path     module.Path   `salt:"path"`
	Words    []value.Value `salt:"*args"`
	Options  *value.Dict   `salt:"**kwargs"`
	MinDepth int           `salt:"mindepth,default=0"`
	MaxDepth *int          `salt:"maxdepth,default=None"`
	Test     bool          `salt:"test,default=False"`
}

// find lists what lies under the paths that a shell pattern matches, like find(1). It selects by name, iname, regex,
// iregex, type, owner, group, size, mtime, grep, mindepth and maxdepth, and acts by print, delete and exec.
func find(ctx context.Context, env *module.Env, a findArgs) (value.Value, error) {
	if value.Contains(a.Words, value.Str("delete")) {
		a.Options.Set("delete", "f")
	} else if value.Contains(a.Words, value.Str("print")) {
		a.Options.Set("print", "path")
	}
	f := &finder{findArgs: a, ctx: ctx, env: env}
	for key, given := range a.Options.Fields() {
		if err := f.addOption(key, given); err != nil {
			return value.Str("error: " + err.Error()), nil
		}
	}
	if len(f.actions) == 0 {
		f.actions = []action{f.printer("")}
	}
	for _, root := range glob.Expand(string(a.Path)) {
		if err := f.search(root); err != nil {
			return nil, err
		}
	}
	// Results of mixed types have no order, and stay in the one in which they were found.
	_ = value.Sort(f.results)
	return value.NewList(f.results...), nil
}

// candidate is a path that is looked up on disk only when a test needs it.
type candidate struct {
	path string
	info fs.FileInfo
}

// action returns the result for a file that passed the tests, or nil for none.
type action func(candidate) value.Value

// finder is one call of find.
type finder struct {
	findArgs
	ctx context.Context
	env *module.Env

	// The tests run from the cheapest to the dearest.
	nameTests, statTests, contentTests []func(candidate) (bool, error)
	actions                            []action
	results                            []value.Value
}

func (f *finder) search(root string) error {
	if f.MinDepth < 1 {
		if err := f.visit(root); err != nil {
			return err
		}
	}
	for folder := range pypath.Walk(root) {
		depth := folder.Depth + 1
		if depth >= f.MinDepth && (f.MaxDepth == nil || depth <= *f.MaxDepth) {
			for _, path := range slices.Concat(folder.Dirs, folder.Files) {
				if err := f.visit(path); err != nil {
					return err
				}
			}
		}
		if f.MaxDepth != nil && depth >= *f.MaxDepth {
			folder.Dirs = nil
		}
	}
	return nil
}

func (f *finder) visit(path string) error {
	c := candidate{path: path}
	if ok, err := passes(c, f.nameTests); !ok {
		return err
	}
	if c.info, _ = fileops.Stat(path, true); c.info == nil {
		return nil // it has gone since its folder was read
	}
	if ok, err := passes(c, slices.Concat(f.statTests, f.contentTests)); !ok {
		return err
	}
	for _, act := range f.actions {
		if result := act(c); result != nil {
			f.results = append(f.results, result)
		}
	}
	return f.ctx.Err()
}

func passes(c candidate, tests []func(candidate) (bool, error)) (bool, error) {
	for _, test := range tests {
		if ok, err := test(c); !ok || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (f *finder) printer(fields string) action {
	names := listed(fields)
	if len(names) == 0 {
		names = []string{"path"}
	}
	return func(c candidate) value.Value {
		var row []value.Value
		for _, name := range names {
			if field := f.field(c, name); field != nil {
				row = append(row, value.Of(field))
			}
		}
		if len(row) == 1 {
			return row[0]
		}
		return value.NewList(row...)
	}
}

func (f *finder) field(c candidate, name string) any {
	switch name {
	case "path":
		return c.path
	case "name":
		return pypath.Base(c.path)
	case "size":
		return c.info.Size()
	case "type":
		return fileops.TypeLetter(c.info.Mode())
	case "mode":
		return int(c.info.Mode().Perm())
	case "mtime":
		return c.info.ModTime().Unix()
	case "user":
		return fileops.UserValue(f.ctx, f.env, host.OwnerOf(c.info).UID)
	case "group":
		return fileops.GroupValue(f.ctx, f.env, host.OwnerOf(c.info).GID)
	case "md5":
		sum := ""
		if c.info.Mode().IsRegular() {
			sum, _ = digest.File("md5", c.path)
		}
		return sum
	}
	return nil
}

func (f *finder) delete(c candidate) value.Value {
	if !f.Test {
		if _, err := fileops.Remove(c.path); err != nil {
			f.env.Log.Error(err.Error())
			return nil
		}
	}
	return value.Str(c.path)
}

// runner splits the command before it puts the path in, so that no file name can add arguments.
func (f *finder) runner(command string) (action, error) {
	words, err := host.SplitWords(command)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("invalid command: %q", command)
	}
	return func(c candidate) value.Value {
		argv := slices.Clone(words)
		for i := range argv {
			argv[i] = strings.ReplaceAll(argv[i], "{}", c.path)
		}
		out, err := host.Run(f.ctx, host.Command{Argv: argv})
		if err != nil {
			return value.Str(c.path + ": Failed")
		}
		return value.Str(strings.ReplaceAll(command, "{}", c.path) + ":\n" + out.Stdout + "\n")
	}, nil
}

func listed(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
