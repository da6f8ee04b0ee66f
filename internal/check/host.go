package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pinch/internal/module"
	"pinch/internal/pybridge"
	"pinch/internal/state/sls"
	"pinch/internal/value"
)

// recorder notes which files a rendering reads.
type recorder struct {
	module.Files
	mu   sync.Mutex
	read map[fileKey]bool
}

func (r *recorder) Cache(ctx context.Context, saltenv, name string) (string, error) {
	local, err := r.Files.Cache(ctx, saltenv, name)
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.read[fileKey{saltenv, name}] = true
	}
	return local, err
}

func urlOf(key fileKey, _ string) string {
	return "salt://" + key.name + choose(key.saltenv == "base", "", "?saltenv="+key.saltenv)
}

// Highstate renders this host's highstate as state.show_highstate does, and checks what it uses.
// The custom modules are synced first, so env must have a cachedir and extension_modules of its own.
func (r *Report) Highstate(ctx context.Context, env *module.Env, tables Tables) error {
	settings, err := sls.MasterSettings(ctx, env)
	if err != nil {
		return err
	}
	env = env.Clone()
	env.Config = env.Config.With(settings)
	c := r.newChecker(env, tables, urlOf)
	selection, err := selectStates(ctx, env)
	if err != nil {
		return err
	}
	var saltenvs []string
	for _, part := range selection {
		saltenvs = append(saltenvs, part.Saltenv)
	}
	if err := syncModules(ctx, env, saltenvs); err != nil {
		return err
	}

	// The top files are read again, since the custom grains may match more.
	files, recorded := &recorder{Files: env.Files, read: map[fileKey]bool{}}, env.Clone()
	recorded.Files = files
	if selection, err = selectStates(ctx, recorded); err != nil {
		return err
	}
	high, problems := sls.New(recorded).High(ctx, selection)
	for key := range files.read {
		if c.listings[key.saltenv] == nil {
			if err := c.list(ctx, key.saltenv, nil); err != nil {
				return err
			}
		}
	}
	c.extensions(ctx, saltenvs...)
	c.rendering(ctx, files.read, high, problems)
	c.watches()
	return nil
}

func selectStates(ctx context.Context, env *module.Env) (sls.Selection, error) {
	tree := sls.New(env)
	top, problems, err := tree.Top(ctx)
	if err != nil || len(problems) > 0 {
		return nil, fmt.Errorf("cannot read the top files: %w", errors.Join(err, errors.New(strings.Join(problems, "\n"))))
	}
	selection, err := tree.Matches(ctx, top)
	if err == nil && len(selection) == 0 {
		err = errors.New("no top file gives this host a state")
	}
	return selection, err
}

func syncModules(ctx context.Context, env *module.Env, saltenvs []string) error {
	if _, err := env.Call(ctx, "saltutil.sync_all", saltenvs, module.Kw("refresh", false)); err != nil {
		return fmt.Errorf("cannot fetch the custom modules: %w", err)
	}
	env.Functions.Reload()
	env.States.Reload()
	// This imports them all, and logs each that fails.
	env.Python.Modules(env, module.Modules)
	env.Python.Modules(env, module.States)
	if err := env.Minion.RefreshGrains(ctx, env); err != nil {
		return err
	}
	return env.Minion.RefreshPillar(ctx, env)
}

var failedSLS = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^Rendering SLS '([^:]+):([^']+)' failed: (.*?)(?:; line (\d+)(?: of (salt://\S+))?.*)?$`)
})

// rendering reports on the files that were read, and on the states that came of them.
func (c *checker) rendering(ctx context.Context, read map[fileKey]bool, high *value.Dict, problems []string) {
	c.rendered = maps.Clone(read)
	fileOf := func(saltenv, name string) fileKey {
		stem := strings.ReplaceAll(name, ".", "/")
		return fileKey{saltenv, stem + choose(read[fileKey{saltenv, stem + ".sls"}], ".sls", "/init.sls")}
	}
	for _, problem := range problems {
		parts := failedSLS().FindStringSubmatch(firstLine(problem))
		if parts == nil {
			c.add(Place{}, Unsupported, "file", "of the highstate", firstLine(problem))
			continue
		}
		// Its text still shows much of what it needs.
		key := fileOf(parts[1], parts[2])
		delete(c.rendered, key)
		line, _ := strconv.Atoi(parts[4])
		c.add(Place{cmp.Or(parts[5], urlOf(key, "")), line}, Unsupported, "file", key.name, "it does not render, and its includes are not checked: "+parts[3])
	}
	for _, key := range slices.SortedFunc(maps.Keys(read), func(a, b fileKey) int { return strings.Compare(urlOf(a, ""), urlOf(b, "")) }) {
		if path.Ext(key.name) == ".sls" {
			c.sls(ctx, key, true)
		} else if path.Ext(key.name) != ".py" {
			c.template(ctx, key, guessed)
		}
	}
	for _, part := range append([]value.Value{high}, value.Listify(high.Get("__extend__"))...) {
		bodies, _ := part.(*value.Dict)
		for id, content := range bodies.Fields() {
			if body, ok := content.(*value.Dict); ok {
				c.renderedID(ctx, fileOf(body.GetStr("__env__"), body.GetStr("__sls__")), id, body, bodies != high)
			}
		}
	}
}

func (c *checker) renderedID(ctx context.Context, key fileKey, id string, body *value.Dict, extends bool) {
	f := &file{fileKey: key, label: urlOf(key, "")}
	for moduleName, content := range body.Fields() {
		n := &node{key: moduleName}
		n.fill(content)
		s := readState(n)
		if s == nil || strings.HasPrefix(moduleName, "__") {
			continue
		}
		s.file, s.id, s.extends = f, id, extends
		s.placeLike(c.written[key])
		c.states = append(c.states, s)
		if s.function == "" {
			continue
		}
		c.state(ctx, s)
		if status, _ := c.judge(module.States, s.fullName()); status == Native && !c.env.States.HasOwn(c.env, s.fullName()) {
			c.add(f.at(s.line), Unseen, "state", s.fullName(), "it cannot run on this host now; an earlier state may install what it needs")
		}
	}
}

// placeLike gives a rendered state the lines of the declaration that it may have come from.
func (s *state) placeLike(written []*state) {
	i := slices.IndexFunc(written, func(w *state) bool {
		return fits(s.id, literalPieces(w.id)) && fits(s.fullName(), literalPieces(w.fullName()))
	})
	if i < 0 {
		return
	}
	s.line = written[i].line
	for _, arg := range s.args {
		line := cmp.Or(written[i].arg(arg.key).line, s.line)
		arg.each(func(n *node) { n.line = line })
	}
}

// Logger returns one that turns the errors of custom modules under extensionDir into findings, and drops the rest.
func (r *Report) Logger(extensionDir string) *slog.Logger {
	return slog.New(&moduleErrors{report: r, dir: extensionDir})
}

type moduleErrors struct {
	mu     sync.Mutex
	report *Report
	dir    string
}

func (*moduleErrors) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError
}
func (h *moduleErrors) WithAttrs([]slog.Attr) slog.Handler { return h }
func (h *moduleErrors) WithGroup(string) slog.Handler      { return h }

func (h *moduleErrors) Handle(_ context.Context, record slog.Record) error {
	fields := map[string]string{}
	record.Attrs(func(attr slog.Attr) bool {
		fields[attr.Key] = strings.ReplaceAll(attr.Value.String(), h.dir+string(filepath.Separator), "_")
		return true
	})
	if name := filepath.ToSlash(fields["file"]); strings.HasPrefix(name, "_") && !pybridge.IsLackOfSalt(fields["error"]) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.report.add(Place{"salt://" + name, 1}, Unsupported, "module", name, "it fails on this host: "+fields["error"])
	}
	return nil
}
