//go:build linux

package files_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"pinch/internal/testenv"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	return run(t, command)
}

func TestAppendingToALiveLogLosesNoLine(t *testing.T) {
	m := newMinion(t)
	path := m.write("log", "first\n")
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	m.apply(map[string]edit{path: {"append", "text: state"}})
	run(t, m.command("file.append", path, "function"))
	if _, err := log.WriteString("last\n"); err != nil {
		t.Fatal(err)
	}
	wantContent(t, path, "first\nstate\nfunction\nlast\n")
}

func TestABackupIsNoMoreOpenThanItsFile(t *testing.T) {
	if _, err := exec.LookPath("setfacl"); err != nil {
		testenv.Missing(t, "needs setfacl")
	}
	m := newMinion(t)
	path := m.write("secret", sample)
	before := shell(t, m.root, "chmod 600 secret; setfacl -m u:1:rw secret; getfacl -cn secret")
	m.apply(map[string]edit{path: {"replace", "pattern: a=1, repl: a=2"}})
	if backup := shell(t, m.root, "getfacl -cn secret.bak"); backup != before {
		t.Errorf("the file had:\n%sits backup has:\n%s", before, backup)
	}
}

func TestAUsersProgramDoesNotBecomeSetuidRoot(t *testing.T) {
	testenv.NeedRoot(t)
	m, dir := newMinion(t), t.TempDir()
	shell(t, dir, `mkdir home tree; touch home/mine tree/mine tree/roots managed; chown 1:1 */mine managed
		chmod 6755 */mine tree/roots managed; chgrp 2 tree/roots; chmod 6755 tree/roots; ln -s tree/roots link`)
	m.apply(map[string]edit{
		dir + "/tree":    {"directory", "user: root, group: root, recurse: [user, group]"},
		dir + "/managed": {"managed", "user: root, group: root, contents: x"},
		dir + "/link":    {"managed", "follow_symlinks: False, contents: x"},
		dir + "/copy":    {"copy", "user: root, source: " + dir + "/home/mine"},
		dir + "/copies":  {"copy", "user: root, source: " + dir + "/home"},
	})
	if got := shell(t, dir, "find . -perm /6000 -type f -printf '%p %u %m\n' | sort"); got != "./home/mine daemon 6755\n./tree/roots root 6755\n" {
		t.Errorf("setuid or setgid:\n%s", got)
	}
}

func TestAUsersLinkLeadsOnlyToThatUsersFiles(t *testing.T) {
	testenv.NeedRoot(t)
	m, dir := newMinion(t), t.TempDir()
	shell(t, dir, "chmod 755 .; mkdir home etc "+m.root+"/tree")
	planted := m.samples(dir + "/home")
	planted[dir+"/home/owner"] = edit{"managed", "user: 1, replace: False"}
	planted[dir+"/home/folder"] = edit{"directory", "user: 1, follow_symlinks: True"}
	planted[dir+"/home/tree"] = edit{"recurse", "user: 1, source: 'salt://tree', clean: True"}
	planted[dir+"/home/deep"] = edit{"directory", "user: 1, recurse: [user]"}
	planted[dir+"/home/clean"] = edit{"directory", "clean: True"}
	planted[dir+"/home/tidy"] = edit{"tidied", "age: 0"}
	planted[dir+"/home/thin"] = edit{"retention_schedule", "retain: {most_recent: 1}"}
	planted[dir+"/home/new"] = edit{"managed", "user: 1, contents: x"}
	shell(t, dir, `mv home/* etc; touch etc/owner; mkdir etc/folder etc/tree
		for d in deep clean tidy thin; do mkdir etc/$d; touch etc/$d/a etc/$d/b; done; tar -cf deep.tar -C etc deep
		ln -s $PWD/etc/* $PWD/etc/new home
		touch home/own etc/given; ln -s own home/to-own; ln -s etc/given by-root; chown -hR 1 home by-root`)
	const describe = `find etc home -printf '%p %U %m %s %T@\n'`
	before := shell(t, dir, describe)
	if out, _ := m.applying(planted).Output(); strings.Count(string(out), "that its owner does not own") != len(planted) {
		t.Errorf("not all were refused:\n%s", out)
	}
	for _, args := range [][]string{
		{"cp.recv_chunked", dir + "/home/owner", "eHh4", "append=True", "compressed=False"},
		{"state.single", "archive.extracted", dir + "/home/folder", "source=" + dir + "/deep.tar"},
		{"state.single", "git.detached", dir + "/none", "rev=main", "target=" + dir + "/home/clean", "force_clone=True"},
	} {
		if out, _ := m.command(args...).Output(); !strings.Contains(string(out), "that its owner does not own") {
			t.Errorf("%s was not refused:\n%s", args, out)
		}
	}
	if after := shell(t, dir, describe); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	m.apply(map[string]edit{dir + "/home/to-own": {"managed", "contents: x"}, dir + "/by-root": {"managed", "contents: x"}})
	wantContent(t, dir+"/home/own", "x\n")
	wantContent(t, dir+"/etc/given", "x\n")
}

func TestTidiedSparesTheFolderOfAnExcludedFile(t *testing.T) {
	m, dir := newMinion(t), t.TempDir()
	shell(t, dir, "mkdir -p a/b c; touch a/b/keep a/b/drop c/drop")
	m.apply(map[string]edit{dir: {"tidied", "rmdirs: True, exclude: [keep]"}})
	if got := shell(t, dir, "find ."); got != ".\n./a\n./a/b\n./a/b/keep\n" {
		t.Errorf("left:\n%s", got)
	}
}

func TestADryRunChangesNothing(t *testing.T) {
	m, dir := newMinion(t), t.TempDir()
	edits := m.samples(dir)
	shell(t, m.root, "mkdir -p tree/sub; touch tree/sub/file")
	source := m.write("source", "new")
	for name, e := range map[string]edit{
		"file/1": {"absent", ""}, "file/2": {"directory", "force: True"}, "file/3": {"directory", "backupname: " + dir + "/away"},
		"file/4": {"symlink", "target: x, force: True"}, "file/5": {"symlink", "target: x, backupname: away"},
		"file/6": {"hardlink", "force: True, target: " + source}, "file/7": {"copy", "force: True, source: " + source},
		"file/8": {"rename", "force: True, source: " + source}, "file/9": {"touch", "mtime: 1"},
		"file/10": {"managed", "mode: 600"}, "file/11": {"serialize", "dataset: {}, mode: 600"},
		"file/12": {"line", "mode: delete, match: a, file_mode: 600"}, "file/13": {"not_cached", ""},
		"dir/1": {"absent", ""}, "dir/2": {"directory", "clean: True, mode: 700, recurse: [mode]"},
		"dir/3": {"recurse", "source: 'salt://tree', clean: True, dir_mode: 700"}, "dir/4": {"tidied", "rmdirs: True"},
		"dir/5": {"pruned", "recurse: True"}, "dir/6": {"retention_schedule", "retain: {most_recent: 1}"},
		"new/1": {"managed", "contents: x, makedirs: True, check_cmd: 'true'"}, "new/2": {"append", "text: x, makedirs: True"},
		"new/3": {"recurse", "source: 'salt://tree'"}, "new/4": {"symlink", "target: x, makedirs: True"},
		"new/5": {"touch", "makedirs: True"}, "new/6": {"copy", "makedirs: True, source: " + source},
		"new/7": {"serialize", "dataset: {}, makedirs: True"}, "new/8": {"directory", "makedirs: True"}, "pipe": {"mknod", "ntype: p"},
	} {
		edits[dir+"/"+name] = e
	}
	shell(t, dir, `mkdir file; for i in $(seq 13); do echo a > file/$i; done
		for i in $(seq 6); do mkdir -p dir/$i/empty; touch dir/$i/sub dir/$i/stray; done`)
	describe := "find . " + source + ` -printf '%p %y %m %s %T@ %C@\n'`
	before := shell(t, dir, describe)
	job := m.applying(edits)
	job.Args = append(job.Args, "test=True")
	if out := run(t, job); strings.Count(out, `"result": null`) < len(edits)-1 {
		t.Errorf("some states had nothing to do:\n%s", out)
	}
	if after := shell(t, dir, describe); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}
