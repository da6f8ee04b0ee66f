package host

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"golang.org/x/sys/unix"

	"pinch/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// oldFile makes dir/file with the content "old".
func oldFile(t *testing.T, dir string, mode uint32) string {
	t.Helper()
	path := filepath.Join(dir, "file")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	must(t, os.Chmod(path, FileMode(mode)))
	return path
}

func wantFile(t *testing.T, path, content string, mode uint32) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Lstat(path)
	must(t, err)
	if string(got) != content || ModeBits(info.Mode()) != mode {
		t.Errorf("%s: got %.20q with mode %o, want %q with %o", path, got, ModeBits(info.Mode()), content, mode)
	}
}

func wantEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	if !slices.EqualFunc(entries, want, func(entry fs.DirEntry, name string) bool { return entry.Name() == name }) {
		t.Errorf("%s holds %v, want %v", dir, entries, want)
	}
}

func TestWriteModes(t *testing.T) {
	defer unix.Umask(unix.Umask(0o027))
	for _, test := range []struct {
		old  uint32 // 0 for no file
		opts WriteOptions
		want uint32
	}{
		{0, WriteOptions{}, 0o640},
		{0, WriteOptions{NewMode: 0o604}, 0o604},
		{0o4751, WriteOptions{NewMode: 0o604}, 0o4751},
		{0o644, WriteOptions{Mode: 0o1700}, 0o1700},
		{0o644, WriteOptions{Mode: 0o700 | fs.ModeSetuid}, 0o4700},
		{0o777, WriteOptions{Fresh: true}, 0o640},
	} {
		dir := t.TempDir()
		if test.old != 0 {
			oldFile(t, dir, test.old)
		}
		must(t, WriteFile(dir+"/file", []byte("new"), test.opts))
		wantFile(t, dir+"/file", "new", test.want)
		wantEntries(t, dir, "file")
	}
}

func TestWriteSymlinks(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(dir+"/real/sub", 0o755))
	must(t, os.Symlink("real/sub", dir+"/alias"))
	must(t, os.Symlink("../target", dir+"/alias/link"))
	must(t, WriteFile(dir+"/alias/link", []byte("through"), WriteOptions{FollowSymlinks: true, Mode: 0o604}))
	must(t, WriteFile(dir+"/alias/link", []byte("over"), WriteOptions{NewMode: 0o600}))
	wantFile(t, dir+"/real/target", "through", 0o604)
	wantFile(t, dir+"/real/sub/link", "over", 0o600)

	must(t, os.Symlink("loop", dir+"/loop"))
	if err := WriteFile(dir+"/loop", nil, WriteOptions{FollowSymlinks: true}); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a loop: got %v", err)
	}
}

func TestFailedWritesChangeNothing(t *testing.T) {
	dir := t.TempDir()
	path, refusal := oldFile(t, dir, 0o644), errors.New("refused")
	check := func(temp string) error {
		wantFile(t, temp, "new", 0o600)
		return refusal
	}
	for _, test := range []struct{ got, want error }{
		{WriteFile(path, []byte("new"), WriteOptions{Mode: 0o600, Check: check}), refusal},
		{WriteFrom(path, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(refusal)), WriteOptions{}), refusal},
		{WriteFile(path, nil, WriteOptions{Exclusive: true}), fs.ErrExist},
		{WriteFile(dir, nil, WriteOptions{}), syscall.EISDIR},
		{WriteFile(dir+"/no/file", nil, WriteOptions{}), fs.ErrNotExist},
	} {
		if !errors.Is(test.got, test.want) || strings.Contains(test.got.Error(), ".pinch-") {
			t.Errorf("got %v, want %v", test.got, test.want)
		}
	}
	wantFile(t, path, "old", 0o644)
	wantEntries(t, dir, "file")
}

// aclFor377000001 is user::rw-, user:377000001:r--, group::---, mask::r--, other::--- as the kernel stores it.
const aclFor377000001 = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x04\x00\x41\x90\x78\x16" +
	"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"

func attribute(path, name string) string {
	data, _ := readSized(func(buf []byte) (int, error) { return unix.Getxattr(path, name, buf) })
	return string(data)
}

func TestWriteKeepsOwnerAndAttributes(t *testing.T) {
	testenv.NeedRoot(t)
	dir := t.TempDir()
	path := oldFile(t, dir, 0o640)
	must(t, os.Chown(path, 377000001, 377000002))
	must(t, unix.Setxattr(dir, "system.posix_acl_default", []byte(aclFor377000001), 0))
	must(t, WriteFile(path, []byte("new"), WriteOptions{}))
	if attribute(path, aclAttribute) != "" {
		t.Error("the file gained the folder's default ACL")
	}

	must(t, unix.Setxattr(path, aclAttribute, []byte(aclFor377000001), 0))
	must(t, unix.Setxattr(path, "user.note", []byte("kept"), 0))
	must(t, WriteFile(path, []byte("newer"), WriteOptions{Owner: &Ownership{UID: -1, GID: 5}}))
	wantFile(t, path, "newer", 0o640)
	if owner, _ := Owner(path, false); owner != (Ownership{377000001, 5}) {
		t.Errorf("got the owner %v", owner)
	}
	if attribute(path, aclAttribute) != aclFor377000001 || attribute(path, "user.note") != "kept" {
		t.Errorf("got the ACL %q and the note %q", attribute(path, aclAttribute), attribute(path, "user.note"))
	}
}

func TestWriteToAFullDisk(t *testing.T) {
	if !testenv.OwnMounts(t) {
		return
	}
	dir := testenv.SmallDisk(t, 64)
	path := oldFile(t, dir, 0o644)
	mounted := oldFile(t, t.TempDir(), 0o600)
	testenv.Mount(t, path, mounted, "", unix.MS_BIND, "")
	testenv.FillDisk(t, dir)
	writeAll := func() {
		for _, target := range []string{path, mounted, dir + "/new"} {
			if err := WriteFile(target, bytes.Repeat([]byte("x"), 1<<17), WriteOptions{}); !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), target) {
				t.Errorf("%s: got %v", target, err)
			}
		}
		wantFile(t, path, "old", 0o644)
		wantEntries(t, dir, "file", "filler")
		wantEntries(t, filepath.Dir(mounted), "file")
	}
	writeAll()
	hideProc(t)
	writeAll()
}

// hideProc makes writes use a temporary file with a name, as on a file system without O_TMPFILE.
func hideProc(t *testing.T) { testenv.Mount(t, "tmpfs", "/proc", "tmpfs", 0, "") }

func TestNamedTemporaryFileIsPrivate(t *testing.T) {
	if !testenv.OwnMounts(t) {
		return
	}
	hideProc(t)
	dir := t.TempDir()
	path := oldFile(t, dir, 0o644)
	must(t, WriteWith(path, WriteOptions{Mode: 0o640}, func(w io.Writer) error {
		_, err := io.WriteString(w, "secret")
		temps, _ := filepath.Glob(dir + "/.pinch-*")
		wantFile(t, strings.Join(temps, ""), "secret", 0o600)
		return err
	}))
	wantFile(t, path, "secret", 0o640)
	wantEntries(t, dir, "file")
}

func TestWriteToWhatCannotBeReplaced(t *testing.T) {
	if !testenv.OwnMounts(t) {
		return
	}
	source, dir := oldFile(t, t.TempDir(), 0o644), testenv.SmallDisk(t, 64)
	target := oldFile(t, dir, 0o600)
	must(t, unix.Mknod(dir+"/null", unix.S_IFCHR|0o600, int(unix.Mkdev(1, 3))))
	testenv.Mount(t, source, target, "", unix.MS_BIND, "")

	must(t, WriteFile(target, []byte("longer"), WriteOptions{Mode: 0o640}))
	wantFile(t, source, "longer", 0o640)
	must(t, WriteFile(dir+"/null", []byte("gone"), WriteOptions{}))
	wantFile(t, dir+"/null", "", 0o600)
	wantEntries(t, dir, "file", "null")

	must(t, unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	must(t, WriteFile(target, []byte("s"), WriteOptions{}))
	wantFile(t, source, "s", 0o640)
}

func TestKillInMidWrite(t *testing.T) {
	const targetVariable = "PINCH_TEST_WRITE_TARGET"
	if target := os.Getenv(targetVariable); target != "" {
		t.Fatal(WriteWith(target, WriteOptions{}, func(w io.Writer) error {
			_, err := io.WriteString(w, "half")
			return errors.Join(err, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		}))
	}
	dir := t.TempDir()
	path := oldFile(t, dir, 0o644)
	out, err := Run(t.Context(), Command{Argv: []string{os.Args[0], "-test.run=^" + t.Name() + "$"}, Env: []string{targetVariable + "=" + path}})
	if err != nil || out.Code != -int(syscall.SIGKILL) {
		t.Fatalf("got %+v, %v", out, err)
	}
	wantFile(t, path, "old", 0o644)
	if probe := openUnnamed(dir, 0o600); probe != nil {
		probe.Close()
		wantEntries(t, dir, "file")
	}
}

func TestCheckMayRunTheFile(t *testing.T) {
	run := func(temp string) error { return exec.Command(temp).Run() }
	must(t, WriteFile(t.TempDir()+"/script", []byte("#!/bin/sh\n"), WriteOptions{Mode: 0o700, Check: run}))
}

func TestAWriteRemovesWhatAKillLeftLongAgo(t *testing.T) {
	dir := t.TempDir()
	path, recent := oldFile(t, dir, 0o644), filepath.Base(TempPath(t.TempDir()))
	for _, name := range []string{".pinch-1-A.tmp~", ".pinch-1-B.old~", recent} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	must(t, WriteFile(path, []byte("new"), WriteOptions{}))
	wantEntries(t, dir, ".pinch-1-B.old~", recent, "file")
}
