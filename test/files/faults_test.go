//go:build linux

package files_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pinch/internal/testenv"
)

func TestAFullDiskLeavesTheOldContentAndNothingElse(t *testing.T) {
	if !testenv.OwnMounts(t) {
		return
	}
	m, disk := newMinion(t), testenv.SmallDisk(t, 256)
	edits := m.samples(disk)
	copied, moved := m.write(disk+"/copied", sample), m.write(disk+"/moved", sample)
	source := m.write("source", "new")
	edits[copied], edits[moved] = edit{"copy", "force: True, source: " + source}, edit{"rename", "force: True, source: " + source}
	testenv.FillDisk(t, disk)
	before := namesIn(t, disk)

	out, _ := m.applying(edits).Output()
	if failures := strings.Count(string(out), `"result": false`); failures != len(edits) {
		t.Errorf("%d of %d states failed:\n%s", failures, len(edits), out)
	}
	for _, call := range [][]string{{"file.write", copied, "x"}, {"file.append", copied, pageOfText()}, {"file.psed", copied, "a", "b"}} {
		if out, err := m.command(call...).CombinedOutput(); err == nil || !strings.Contains(string(out), "No space left on device") {
			t.Errorf("%s: %v\n%s", call[0], err, out)
		}
	}
	for path := range edits {
		wantContent(t, path, sample)
	}
	wantContent(t, source, "new")
	wantNames(t, disk, before)
}

func TestABindMountedFileIsWrittenInPlace(t *testing.T) {
	if !testenv.OwnMounts(t) {
		return
	}
	m, plainDir, behind := newMinion(t), t.TempDir(), t.TempDir()
	m.apply(m.samples(plainDir))
	edits := m.samples(t.TempDir())
	for path := range edits {
		testenv.Mount(t, m.write(filepath.Join(behind, filepath.Base(path)), sample), path, "", syscall.MS_BIND, "")
	}
	m.apply(edits)
	for path := range edits {
		want, _ := os.ReadFile(filepath.Join(plainDir, filepath.Base(path)))
		wantContent(t, filepath.Join(behind, filepath.Base(path)), string(want))
	}
}

func TestAWriteKeepsOwnerModeACLAndAttributes(t *testing.T) {
	testenv.NeedRoot(t)
	for _, tool := range []string{"setfacl", "setfattr"} {
		if _, err := exec.LookPath(tool); err != nil {
			testenv.Missing(t, "needs %s", tool)
		}
	}
	m := newMinion(t)
	edits := m.samples(t.TempDir())
	var paths []string
	for path := range edits {
		paths = append(paths, path)
	}
	onAll := func(script string) string {
		return run(t, exec.Command("sh", append([]string{"-ec", script, "sh"}, paths...)...))
	}
	onAll(`chown 377000001:377000002 "$@"; chmod 4750 "$@"; setfacl -m u:1:r "$@"; setfattr -n user.note -v kept "$@"`)
	const describe = `getfacl -pn "$@"; getfattr --absolute-names -d "$@"`
	before := onAll(describe)
	if out := m.apply(edits); strings.Contains(out, `"changes": {}`) {
		t.Fatalf("a state changed nothing:\n%s", out)
	}
	if after := onAll(describe); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestANumberWithoutANameWorksAsOwner(t *testing.T) {
	testenv.NeedRoot(t)
	m, dir := newMinion(t), t.TempDir()
	const owner = "user: 377000001, group: '377000002', "
	source := m.write("source", "x")
	m.write(dir+"/inner", "x")
	edits := map[string]edit{
		dir:              {"directory", owner + "recurse: [user, group]"},
		dir + "/managed": {"managed", owner + "contents: x"},
		dir + "/copy":    {"copy", owner + "source: " + source},
		dir + "/link":    {"symlink", owner + "target: inner"},
	}
	m.apply(edits)
	for _, path := range append(namesIn(t, dir), dir) {
		var stat syscall.Stat_t
		if err := syscall.Lstat(path, &stat); err != nil || stat.Uid != 377000001 || stat.Gid != 377000002 {
			t.Errorf("%s belongs to %d:%d (%v)", path, stat.Uid, stat.Gid, err)
		}
	}
	if out := m.apply(edits); strings.Count(out, `"changes": {}`) != len(edits) {
		t.Errorf("the second run changed something:\n%s", out)
	}
}

// feed returns once a reader of the pipe has taken far more than a comparison would, so it must be copying.
func feed(t *testing.T, pipe string) {
	testenv.Eventually(t, "the source is being copied", func() bool {
		writer, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if errors.Is(err, syscall.ENXIO) {
			return false
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { writer.Close() })
		_, err = writer.Write(make([]byte, 2<<20))
		return err == nil
	})
}

func TestAKillInTheMiddleOfAWriteLeavesTheOldContent(t *testing.T) {
	m, dir := newMinion(t), t.TempDir()
	path, pipe := m.write(dir+"/f", sample), filepath.Join(m.root, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	job := m.applying(map[string]edit{path: {"managed", "show_changes: False, source: " + pipe}})
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = job.Process.Kill() })
	feed(t, pipe)
	if err := job.Process.Kill(); err != nil || job.Wait() == nil {
		t.Fatalf("the job had ended: %v", err)
	}
	wantContent(t, path, sample)
	wantNames(t, dir, []string{path})
}

func TestALargeFileIsStreamed(t *testing.T) {
	const size = 256 << 20
	m := newMinion(t)
	path := m.write("target", sample)
	if err := os.Truncate(m.write("large", ""), size); err != nil {
		t.Fatal(err)
	}
	job := m.applying(map[string]edit{path: {"managed", "source: 'salt://large'"}})
	run(t, job)
	if info, err := os.Stat(path); err != nil || info.Size() != size {
		t.Fatalf("the target is %v, %v", info, err)
	}
	if peak := job.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10; peak > size*3/4 {
		t.Errorf("the job took %d MiB", peak>>20)
	}
}

func TestAFileThatIsRightIsOnlyRead(t *testing.T) {
	if !testenv.OwnMounts(t) {
		return
	}
	m, disk := newMinion(t), testenv.SmallDisk(t, 256)
	edits := m.samples(disk)
	m.apply(edits)
	if err := syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""); err != nil {
		t.Fatal(err)
	}
	job := m.applying(edits)
	job.Env = append(os.Environ(), "TMPDIR="+disk)
	run(t, job)
}
