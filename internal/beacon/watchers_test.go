//go:build linux

package beacon

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/value"
)

// startWatcher returns a function that runs a beacon once, and gives some fields of its events on a line.
func startWatcher(t *testing.T, name, settings string, functions ...module.Provider) func(fields ...string) string {
	env := module.NewEnv(config.Defaults(), functions, nil)
	w, err := build(t.Context(), env, settingsOf(name, parse(t, settings)))
	must(t, err)
	if w, ok := w.(starter); ok {
		w.start(env)
	}
	if w, ok := w.(closer); ok {
		t.Cleanup(func() { w.close(context.Background(), env) })
	}
	return func(fields ...string) string {
		var events []string
		must(t, w.poll(t.Context(), env, func(data *value.Dict) {
			var words []string
			for _, field := range fields {
				words = append(words, data.GetStr(field))
			}
			events = append(events, strings.Join(words, " "))
		}))
		return strings.Join(events, "; ")
	}
}

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// play runs each step's script, and expects the step's events. In those, the folder is written as a dot.
func play(t *testing.T, dir string, poll func() string, steps [][2]string) {
	t.Helper()
	for _, step := range steps {
		shell(t, dir, step[0])
		if got := strings.ReplaceAll(poll(), dir, "."); got != step[1] {
			t.Errorf("after %s:\ngot  %.300s\nwant %.300s", step[0], got, step[1])
		}
	}
}

func TestInotify(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "mkdir -p tree/old tree/skip; echo > single")
	poll := startWatcher(t, "inotify", fmt.Sprintf(`
- files:
    %[1]s/tree: {recurse: true, auto_add: true, exclude: [%[1]s/tree/skip, '*.swp', {'\d+$': {regex: true}}]}
    %[1]s/single: {mask: [modify]}
    %[1]s/later: {mask: [attrib, moved_from, moved_to]}
- coalesce: true
`, dir))
	// The events are those of Salt's beacon with pyinotify.
	play(t, dir, func() string { return poll("tag", "path", "change") }, [][2]string{
		{"echo > tree/old/a; echo >> single; echo >> tree/old/a", "./tree/old ./tree/old/a IN_CREATE; ./tree/old ./tree/old/a IN_MODIFY; ./single ./single IN_MODIFY"},
		{"touch tree/skip/a tree/a.swp tree/a1", ""},
		{"mkdir -p tree/new/deep; touch tree/new/deep/a", "./tree ./tree/new IN_CREATE|IN_ISDIR; ./tree/new ./tree/new/deep IN_CREATE|IN_ISDIR; ./tree/new/deep ./tree/new/deep/a IN_CREATE"},
		{"rm -r tree/new/deep", "./tree/new/deep ./tree/new/deep/a IN_DELETE; ./tree/new/deep ./tree/new/deep IN_IGNORED; ./tree/new ./tree/new/deep IN_DELETE|IN_ISDIR"},
		{"mkdir later; touch later/a", ""},
		{"chmod 600 later/a; mv later/a later/b", "./later ./later/a IN_ATTRIB; ./later ./later/a IN_MOVED_FROM; ./later ./later/b IN_MOVED_TO"},
		{"echo > new; mv new single", "./single ./single IN_IGNORED"},
		{"echo >> single", "./single ./single IN_MODIFY"},
	})
	// Here Salt would stay with the file that was moved away.
	play(t, dir, func() string { return poll("path", "change") }, [][2]string{
		{"mv single single.old; touch single", ""},
		{"echo >> single.old", ""},
		{"echo >> single", "./single IN_MODIFY"},
	})
}

func TestInotifyFindsFoldersAfterAnOverflow(t *testing.T) {
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	must(t, err)
	limit, _ := number(value.Str(text))
	dir := t.TempDir()
	poll := startWatcher(t, "inotify", "[{coalesce: true}, {files: {"+dir+": {recurse: true, auto_add: true, mask: [attrib]}}}]")
	shell(t, dir, "touch a b")
	for i := range int(limit) { // in turn, since the kernel folds repeats
		must(t, os.Chmod(filepath.Join(dir, string(rune('a'+i%2))), 0o600))
	}
	shell(t, dir, "mkdir missed")
	if got := poll("path"); strings.Contains(got, "missed") {
		t.Fatalf("there was no overflow: %s", got)
	}
	play(t, dir, func() string { return poll("path", "change") }, [][2]string{{": > missed/a", "./missed/a IN_CREATE"}})
}

func TestLogFollowsRotation(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "echo x old > log")
	poll := startWatcher(t, "log", "[{file: "+dir+"/log}, {tags: {a: {regex: x}}}]")
	play(t, dir, func() string { return poll("raw") }, [][2]string{
		{`printf 'x 1\r\nno x\nx half' >> log`, "x 1"},
		{"echo ' done' >> log", "x half done"},
		{"mv log log.1; echo x 2 >> log.1", "x 2"},
		{"touch log", ""},
		{"printf 'x 3' >> log.1; echo x 4 >> log", "x 3; x 4"},
		{": > log", ""},
		{"echo x 5 >> log", "x 5"},
		{"echo x longer than before > log", "x longer than before"},
		{`head -c 200000 /dev/zero | tr '\0' x >> log; printf '\nx \377\n' >> log`, strings.Repeat("x", longestLine) + "; x \uFFFD"},
	})
}

func TestPackages(t *testing.T) {
	var installed, newer string
	poll := startWatcher(t, "pkg", "[{pkgs: [zsh]}]",
		stub("pkg.version", func(context.Context, []value.Value) (value.Value, error) { return value.Str(installed), nil }),
		stub("pkg.latest_version", func(context.Context, []value.Value) (value.Value, error) { return value.Str(newer), nil }),
	)
	for _, step := range [][3]string{
		{"", "1", ""}, {"1", "", "zsh 1 installed"}, {"1", "", ""}, {"1", "2", "zsh 2 upgrade"}, {"", "2", "zsh  not-installed"},
	} {
		installed, newer = step[0], step[1]
		if got := poll("pkg", "version", "status"); got != step[2] {
			t.Errorf("with %q and %q: got %q, want %q", installed, newer, got, step[2])
		}
	}
}

func TestLoadOnChangeOnly(t *testing.T) {
	var average float64
	poll := startWatcher(t, "load", "[{averages: {1m: [1, 2]}}, {onchangeonly: true}]",
		stub("status.loadavg", func(context.Context, []value.Value) (value.Value, error) { return value.DictOf("1-min", average), nil }))
	var got []string
	for _, average = range []float64{3, 1.5, 2.5, 2.6, 0.5, 0.4} {
		got = append(got, poll("1m"))
	}
	if want := ",,2.5,,0.5,"; strings.Join(got, ",") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestServiceNews(t *testing.T) {
	// Each character is a second: the service is up or down, and is reported or not.
	for _, c := range []struct{ settings, states, want string }{
		{"{}", "uudd", "xxxx"},
		{"{is_running_state: false}", "uudd", "..xx"},
		{"{onchangeonly: true}", "uuddu", "x.x.x"},
		{"{onchangeonly: true, emitatstartup: false}", "uuddu", "..x.x"},
		{"{onchangeonly: true, emitatstartup: false, delay: 1}", "ududddd", ".....x."},
		{"{onchangeonly: true, is_running_state: false}", "uddud", ".x..x"}, // Salt reports only the first time
	} {
		w, err := newServices(settingsOf("service", parse(t, "[{services: {a: "+c.settings+"}}]")))
		must(t, err)
		got := ""
		for second, state := range c.states {
			got += map[bool]string{true: "x", false: "."}[w.(services)[0].isNews(value.Bool(state == 'u'), time.Unix(int64(second), 0))]
		}
		if got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.settings, c.states, got, c.want)
		}
	}
}

func TestDrivePatterns(t *testing.T) {
	for _, pattern := range []string{`c:\`, `c:\\`, `^[a-z]:\$`} {
		re, err := mountPattern(pattern, true)
		must(t, err)
		if match, _ := re.Match(`C:\`); match == nil {
			t.Errorf("%s does not match", pattern)
		}
	}
}
