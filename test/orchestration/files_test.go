//go:build unix

package orchestration

import (
	"os/exec"
	"strings"
	"testing"

	"pinch/internal/value"
	"pinch/test/internal/lab"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", "umask 022; "+script)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// writeTree must come before the first job, since the master caches its list of files.
func writeTree(t *testing.T, master *lab.Master) {
	shell(t, master.Root, `mkdir -p states/tree/empty states/tree/sub; cd states/tree
		seq 200000 > large; : > sub/nothing; echo run > 'sub/é script'; chmod 750 sub/é*; chmod 600 large
		ln -s large to-file; ln -s sub to-folder`)
}

func testFileServer(t *testing.T, master *lab.Master, root string) {
	master.WriteState(t, "copies.sls", `
{% set common = "source: 'salt://tree', file_mode: keep, dir_mode: 755, clean: True" %}
`+root+`/kept: {file.recurse: [{{ common }}, keep_symlinks: True, include_empty: True]}
`+root+`/followed: {file.recurse: [{{ common }}]}`)
	shell(t, root, "mkdir kept; touch kept/stray")
	for run := range 2 {
		ret := master.Call(t, id, "state.apply", "copies")
		text := value.Repr(ret.Get("return"))
		if ret.GetStr("retcode") != "0" || strings.Count(text, "is in the correct state") != 2*run {
			t.Fatalf("run %d gave %s", run+1, text)
		}
	}
	shell(t, root, "diff -r --no-dereference kept "+master.Root+"/states/tree; cmp kept/large followed/to-file")
	const want = `followed/large f 600
followed/sub d 755
followed/sub/nothing f 644
followed/sub/é script f 750
followed/to-file f 600
followed/to-folder d 755
followed/to-folder/nothing f 644
followed/to-folder/é script f 750
`
	if got := shell(t, root, `find followed -mindepth 1 -printf '%p %y %m\n' | LC_ALL=C sort`); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
