package sls

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/render"
	"pinch/internal/value"
)

// envTops are the top file of one environment and the files that it includes.
type envTops struct {
	saltenv string
	files   []*value.Dict
}

func (e envTops) isEmpty() bool {
	return !slices.ContainsFunc(e.files, func(file *value.Dict) bool { return file.Len() > 0 })
}

// Top returns the top files of all environments merged into one, and what is wrong with its form.
func (t *Tree) Top(ctx context.Context) (top *value.Dict, problems []string, err error) {
	t.variables = render.OwnVariables(t.env)
	cfg := t.env.Config
	var envs []string
	switch {
	case cfg.Str("saltenv") != "":
		envs = []string{cfg.Str("saltenv")}
	case cfg.Str("top_file_merging_strategy") == "same" && cfg.Str("default_top") == "":
		return nil, nil, errors.New("top_file_merging_strategy set to 'same', but no default_top configuration option was set")
	case cfg.Str("state_top_saltenv") != "":
		envs = []string{cfg.Str("state_top_saltenv")}
	default:
		if envs, err = t.Envs(ctx); err != nil {
			return nil, nil, err
		}
	}
	tops := make([]envTops, len(envs))
	for i, saltenv := range envs {
		if tops[i], err = t.readTops(ctx, saltenv); err != nil {
			return nil, nil, err
		}
	}
	top = t.mergeTops(tops)
	return top, verifyTop(top), nil
}

func (t *Tree) readTops(ctx context.Context, saltenv string) (envTops, error) {
	tops := envTops{saltenv: saltenv}
	name := strings.TrimPrefix(strings.TrimPrefix(t.env.Config.Str("state_top"), "salt://"), "/")
	src, err := t.fetch(ctx, saltenv, name)
	if errors.Is(err, fs.ErrNotExist) {
		return tops, nil
	}
	if err != nil {
		return tops, err
	}
	includes, err := t.addTop(ctx, &tops, src)
	if err != nil || len(includes) == 0 {
		return tops, err
	}

	available, err := t.States(ctx, saltenv)
	if err != nil {
		return tops, err
	}
	var names []string
	for _, pattern := range includes {
		names = appendNew(names, glob.Filter(pattern, available))
	}
	for _, name := range names {
		if src, err = t.fetchSLS(ctx, saltenv, name); err != nil {
			return tops, err
		}
		src.SLS = ""
		// As in Salt, the includes of an included file do not count.
		if _, err := t.addTop(ctx, &tops, src); err != nil {
			return tops, err
		}
	}
	return tops, nil
}

// addTop renders one top file into tops, and returns its includes.
func (t *Tree) addTop(ctx context.Context, tops *envTops, src render.Source) ([]string, error) {
	data, err := t.render(ctx, src)
	if err != nil || !value.Truth(data) {
		return nil, err
	}
	file, ok := data.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("%s in environment '%s' does not render to a dictionary", src.Name, src.Saltenv)
	}
	includes := value.Strings(file.Delete("include"))
	for saltenv, targets := range file.Fields() {
		if _, ok := targets.(*value.Dict); !ok {
			return nil, fmt.Errorf("No targets found for '%s' in %s of environment '%s'", saltenv, src.Name, src.Saltenv)
		}
	}
	tops.files = append(tops.files, file)
	return includes, nil
}

func (t *Tree) mergeTops(tops []envTops) *value.Dict {
	switch strategy := t.env.Config.Str("top_file_merging_strategy"); strategy {
	case "same":
		return mergeSame(tops, t.env.Config.Str("default_top"))
	case "merge_all":
		return mergeAll(tops)
	case "merge":
	default:
		t.env.Log.Warn("Invalid top_file_merging_strategy, falling back to 'merge'", "strategy", strategy)
	}
	return mergeBaseFirst(tops)
}

// mergeBaseFirst takes every section of base's top file, and from another environment its own section if base has none.
func mergeBaseFirst(tops []envTops) *value.Dict {
	top := value.NewDict()
	for _, file := range filesOf(tops, "base") {
		for saltenv := range file.Fields() {
			addSection(top, file, saltenv)
		}
	}
	for _, own := range tops {
		for _, file := range own.files {
			if !top.Has(own.saltenv) {
				addSection(top, file, own.saltenv)
			}
		}
	}
	return top
}

// mergeSame takes from each environment its own section, or that in the default's top file if it has no top file.
func mergeSame(tops []envTops, defaultTop string) *value.Dict {
	top := value.NewDict()
	for _, own := range tops {
		if own.isEmpty() {
			own.files = filesOf(tops, defaultTop)
		}
		for _, file := range own.files {
			addSection(top, file, own.saltenv)
		}
	}
	return top
}

// mergeAll takes every section of every top file, and joins the lists of a target that is there twice.
func mergeAll(tops []envTops) *value.Dict {
	top := value.NewDict()
	for _, own := range tops {
		for _, file := range own.files {
			for saltenv := range file.Fields() {
				section := file.GetDict(saltenv)
				for target, later := range section.All() {
					if earlier, ok := top.GetDict(saltenv).Lookup(target); ok {
						section.Store(target, joinEntries(earlier, later))
					}
				}
				addSection(top, file, saltenv)
			}
		}
	}
	return top
}

func joinEntries(earlier, later value.Value) value.Value {
	var matcher, names []value.Value
	for _, entry := range slices.Concat(value.Listify(earlier), value.Listify(later)) {
		if _, isDict := entry.(*value.Dict); isDict {
			matcher = []value.Value{entry}
		} else if !value.Contains(names, entry) {
			names = append(names, entry)
		}
	}
	return value.NewList(append(matcher, names...)...)
}

func filesOf(tops []envTops, saltenv string) []*value.Dict {
	if i := slices.IndexFunc(tops, func(e envTops) bool { return e.saltenv == saltenv }); i >= 0 {
		return tops[i].files
	}
	return nil
}

func addSection(top, file *value.Dict, saltenv string) {
	if section := file.GetDict(saltenv); section.Len() > 0 {
		merged := top.GetDict(saltenv).Copy()
		merged.Update(section)
		top.Set(saltenv, merged)
	}
}

func verifyTop(top *value.Dict) []string {
	var problems []string
	for saltenv := range top.Fields() {
		if saltenv == "" {
			problems = append(problems, "Empty saltenv statement in top file")
		}
		for target, content := range top.GetDict(saltenv).All() {
			entries, ok := value.Items(content)
			if !ok {
				problems = append(problems, fmt.Sprintf("Malformed topfile: state declarations for matcher %s in saltenv %s "+
					"are not formed as a list (got %s)", value.Repr(target), value.Repr(value.Str(saltenv)), content.TypeName()))
			}
			for _, entry := range entries {
				problems = append(problems, verifyTopEntry(saltenv, entry)...)
			}
		}
	}
	return problems
}

func verifyTopEntry(saltenv string, entry value.Value) []string {
	if value.Equal(entry, value.Str("")) {
		return []string{fmt.Sprintf("Environment %s contains an empty sls index", saltenv)}
	}
	var problems []string
	options, _ := entry.(*value.Dict)
	for _, option := range options.All() {
		if !value.Truth(option) {
			problems = append(problems, fmt.Sprintf("Improperly formatted top file matcher in saltenv %s: %s file",
				value.Repr(entry), value.String(option)))
		}
	}
	return problems
}
