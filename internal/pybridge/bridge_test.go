//go:build unix

package pybridge

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/testenv"
	"pinch/internal/value"
)

type relayArgs struct {
	Function string        `salt:"function"`
	Args     []value.Value `salt:"*args"`
}

func relay(ctx context.Context, env *module.Env, a relayArgs) (value.Value, error) {
	return env.CallArgs(ctx, a.Function, module.Args{Positional: a.Args})
}

func echo(_ context.Context, _ *module.Env, a relayArgs) (value.Value, error) {
	return value.NewList(a.Args...), nil
}

type world struct {
	*module.Env
	dir string

	mu  sync.Mutex
	log bytes.Buffer
}

func (w *world) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

func (w *world) logged(text string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Contains(w.log.String(), text)
}

// newWorld has the built-in functions go.relay and go.echo. PINCH_TEST_PYTHON picks another interpreter.
func newWorld(t *testing.T, files map[string]string, settings ...any) *world {
	t.Parallel()
	return newLoneWorld(t, files, settings...)
}

func newLoneWorld(t *testing.T, files map[string]string, settings ...any) *world {
	interpreter := cmp.Or(os.Getenv("PINCH_TEST_PYTHON"), "python3")
	if host.Which(interpreter) == "" {
		testenv.Missing(t, "%s is not installed", interpreter)
	}
	w := &world{dir: t.TempDir()}
	cfg := config.Defaults().With(value.DictOf("extension_modules", w.dir, "utils_dirs", nil, "python_interpreter", interpreter)).With(value.DictOf(settings...))
	w.Env = module.NewEnv(cfg, []module.Provider{{Name: "go", Funcs: func() []module.Func {
		return []module.Func{module.Def("relay", relay), module.Def("echo", echo)}
	}}}, nil)
	w.Log, w.Python = slog.New(slog.NewTextHandler(w, nil)), New(cfg)
	t.Cleanup(w.Python.Close)
	for name, text := range files {
		w.write(t, name, text)
	}
	return w
}

func (w *world) write(t *testing.T, name, text string) {
	path := filepath.Join(w.dir, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// want checks that the repr of a call's return, or its error, holds some text.
func (w *world) want(t *testing.T, text, function string, args ...any) {
	t.Helper()
	result, err := w.Call(t.Context(), function, args...)
	got := value.Repr(value.OrNone(result))
	if err != nil {
		got = "error: " + err.Error()
	}
	if !strings.Contains(got, text) {
		t.Errorf("%s gave %s, want %s", function, got, text)
	}
}

func TestMisbehaviourFailsOneCall(t *testing.T) {
	w := newWorld(t, map[string]string{
		"modules/bad.py": `
import os, signal, sys
def fine(): return "fine"
def prints():
    print("chatter \u00e9")
    os.system("echo more; cat")
    return sys.stdin.read() + "printed"
def raises(): return {}["key"]
def exits(): sys.exit(3)
def dies():
    print("last words")
    os._exit(4)
def crashes(): os.kill(os.getpid(), signal.SIGKILL)
def forks():
    if os.fork():
        os.wait()
        return "parent"
    return "child"
def loops():
    held = []
    held.append(held)
    return held
def passes_code(): return __salt__["go.echo"]("", len)
def recurses(): return __salt__["go.relay"]("bad.recurses")
`,
		"modules/lacks.py":    "\nimport no_such_package",
		"modules/deep.py":     "import salt.utils.nothing",
		"modules/syntax.py":   "def f(:",
		"modules/quits.py":    "import os; os._exit(5)",
		"modules/declines.py": "def __virtual__(): return False, 'not here'",
	})
	for _, c := range [][2]string{
		{"bad.prints", "'printed'"},
		{"bad.raises", "bad.py\", line 8, in raises"},
		{"bad.exits", "SystemExit: 3"},
		{"bad.dies", "bad.dies: Python ended (exit status 4); its last output was: last words"},
		{"bad.crashes", "signal: killed"},
		{"bad.forks", "'parent'"},
		{"bad.loops", "RecursionError"},
		{"bad.passes_code", "cannot be passed to a built-in function"},
		{"bad.recurses", "exceeds the limit of 50 nested calls"},
		{"lacks.f", "No module named 'no_such_package' (line 2 of " + w.dir},
		{"deep.f", "'salt.utils.nothing' in Pinch's salt package"},
		{"syntax.f", "SyntaxError"},
		{"quits.f", "quits.py: Python ended (exit status 5)"},
		{"declines.f", "'declines' __virtual__ returned False: not here"},
	} {
		w.want(t, c[1], c[0])
		w.want(t, "'fine'", "bad.fine")
	}
	if !w.logged("chatter é") {
		t.Error("what the module printed is not in the log")
	}
}

func TestHangIsStopped(t *testing.T) {
	w := newWorld(t, map[string]string{"modules/slow.py": "import re\ndef spins(): re.match('(a+)+$', 'a' * 99 + 'b')"}, "python_timeout", 0.2)
	w.want(t, "slow.spins: Python was stopped after 200ms without a result (see the setting python_timeout)", "slow.spins")
	if b, _ := from(w.Env); b.shared.alive() {
		t.Error("the interpreter still runs")
	}
}

func TestPythonStartsOnlyWhenNeeded(t *testing.T) {
	w := newWorld(t, map[string]string{
		"modules/own.py": "__virtualname__ = 'mine'\ndef __virtual__():\n    return __grains__['os'] == 'go'\ndef f(): return 'go'",
	}, "python_interpreter", "no-such-python")
	w.want(t, "[1]", "go.echo", "", 1)
	if w.logged("no-such-python") || MayOverride(w.Config, "go.echo") {
		t.Error("a built-in function needed Python")
	}
	w.want(t, "no-such-python is not installed", "mine.f")
}

func TestOverrideAndReload(t *testing.T) {
	w := newWorld(t, map[string]string{
		"modules/own.py": `
import helper
def __virtual__():
    return "go" if __salt__["go.echo"]("", 1) == [1] else False
def echo(): return helper.WORD
`,
		"modules/pack/__init__.py": "from .inner import f\ndef __virtual__(): return 'comp' + 'uted'",
		"modules/pack/inner.py":    "def f(): return 'inner'",
		"utils/helper.py":          "WORD = 'first'",
	})
	w.want(t, "'first'", "go.relay", "go.echo")
	w.want(t, "'inner'", "computed.f")
	w.write(t, "utils/helper.py", "WORD = 'again'")
	w.Functions.Reload()
	w.want(t, "'again'", "go.echo")
}

func TestValuesSurviveBothWays(t *testing.T) {
	w := newWorld(t, map[string]string{"modules/data.py": `
import datetime
from concurrent.futures import ThreadPoolExecutor
def differences():
    values = [None, True, 2**70, 0.1, float("inf"), "\u00e9\U0001f600\n", "\udcff", b"\xff", (1, [2]), {3}, {1: 2, (3,): 4},
              {"\0": ["bytes", ""]}, {"b": 1, "a": ()}, datetime.datetime(2020, 1, 2, 3, 4, 5, 6), "x" * 200000]
    with ThreadPoolExecutor(4) as pool:
        echoed = list(pool.map(lambda item: __salt__["go.relay"]("data.same", item), values))
    return {"changed": [ascii(a) for a, b in zip(values, echoed) if ascii(a) != ascii(b)]}
def same(item): return item
`})
	w.want(t, "{'changed': []}", "data.differences")
}

func TestParallelStatesAreApart(t *testing.T) {
	w := newWorld(t, map[string]string{"modules/side.py": `
import os
def count():
    __context__["n"] = __context__.get("n", 0) + 1
    return __context__["n"]
def run(dies):
    if dies:
        os._exit(1)
    return [__env__, count(), __salt__["go.relay"]("side.count")]
`})
	w.want(t, "1", "side.count")
	var running sync.WaitGroup
	for saltenv, want := range map[string]string{"dev": "['dev', 1, 2]", "prod": "['prod', 1, 2]", "doomed": "exit status 1"} {
		state := &world{Env: w.Clone()}
		state.Low, state.Saltenv = value.DictOf("parallel", true), saltenv
		running.Go(func() { state.want(t, want, "side.run", saltenv == "doomed") })
	}
	running.Wait()
	w.want(t, "2", "side.count")
}

func TestFailingGrainIsNamed(t *testing.T) {
	w := newWorld(t, map[string]string{
		"grains/a.py": "import os\ndef dies(): os._exit(1)\ndef raises(): 1 / 0\ndef works(): return {'a': 1}",
		"grains/b.py": "import no_such_package",
		"grains/c.py": "def more(grains): return {'c': grains['a'] + 1}",
	})
	Grains(t.Context(), w.Env, w.Grains.Update)
	if got := value.Repr(w.Grains); got != "{'a': 1, 'c': 2}" {
		t.Errorf("grains = %s", got)
	}
	for _, name := range []string{"function=a.dies", "function=a.raises", "b.py"} {
		if !w.logged(name) {
			t.Errorf("the log does not name %s", name)
		}
	}
}

func TestScriptErrorHasItsLine(t *testing.T) {
	w := newWorld(t, nil)
	_, err := Run(t.Context(), w.Env, Script{Text: "#!py\ndef run():\n    return 1 / 0\n", Label: "salt://a.sls"})
	if want := "\"salt://a.sls\", line 3, in run\n    return 1 / 0"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want %s", err, want)
	}
}

func TestEnvironmentNeedNotFitTheLocale(t *testing.T) {
	t.Setenv("LC_ALL", "C")
	t.Setenv("PYTHONUTF8", "0") // as 3.6 is
	t.Setenv("PINCH_TEST_WORD", "é")
	w := newLoneWorld(t, map[string]string{"modules/env.py": "import os\ndef word(): return os.environb[b'PINCH_TEST_WORD'].decode()"})
	w.want(t, "'é'", "env.word")
}

func TestWhatACallWouldLackIsFoundInTheText(t *testing.T) {
	w := newWorld(t, map[string]string{
		"utils/web.py":        "def get():\n    import salt.utils.http",
		"utils/plain.py":      "import plain, salt.utils.files",
		"modules/indirect.py": "def f(): return __utils__['web.get']()",
		"modules/attr.py":     "import salt.utils.files\ndef f(): salt.utils.files.recursive_copy()",
		"modules/release.py":  "import salt.version\ndef f(): return salt.version.__version__, salt.version.SaltStackVersion",
		"modules/content.py":  "# é __utils__['a.b']\ntry:\n    import salt.utils.http\nexcept ImportError:\n    __utils__['plain.f']",
	})
	want := map[string]string{
		"indirect": "salt.utils.http", "attr": "salt.utils.files.recursive_copy", "release": "salt.version.SaltStackVersion", "content": "",
	}
	for _, f := range scan(w.Config, module.Modules) {
		if got := firstLack(f, scan(w.Config, utilsKind), map[*file]bool{}); got != want[f.stem] {
			t.Errorf("%s lacks %q, want %q", f.stem, got, want[f.stem])
		}
	}
}
