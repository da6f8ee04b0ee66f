//go:build linux

package hardening_test

import (
	"archive/tar"
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/digest"
	"pinch/internal/job"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
)

// anyNameMaster has a file of every name, and lists the given ones under any folder.
type anyNameMaster struct{ names []string }

const served = "a: test.nop\n"

func (anyNameMaster) Pillar(context.Context, *value.Dict) (*value.Dict, error) {
	return value.NewDict(), nil
}

func (m anyNameMaster) Request(_ context.Context, cmd string, fields *value.Dict) (value.Value, error) {
	listed := value.DictOf("dir", "", "dir/a", "", "_modules/a.py", "")
	for _, name := range m.names {
		for _, folder := range []string{"", "dir/", "_modules/"} {
			listed.Set(folder+name+".py", "a")
		}
	}
	switch cmd {
	case "_file_hash_and_stat":
		hash, err := digest.Bytes("sha256", []byte(served))
		return value.ListOf(value.DictOf("hsum", hash, "hash_type", "sha256"), nil), err
	case "_serve_file":
		return value.DictOf("data", served, "dest", m.names[0]), nil
	case "_file_list", "_dir_list", "_file_list_emptydirs":
		return value.NewList(listed.Keys()...), nil
	case "_symlink_list":
		listed.Delete("dir")
		listed.Delete("dir/a")
		return listed, nil
	case "_file_envs":
		return value.Of(append([]string{"base"}, m.names...)), nil
	}
	return value.NewDict(), nil
}

func TestNamesFromTheMasterStayInTheCache(t *testing.T) {
	h := host{t, t.TempDir()}
	const home = "1/2/3/4/5/6/7/8/9" // deep enough that no name can leave the test's own folder
	cachedir, target := filepath.Join(h.root, home, "cache"), filepath.Join(h.root, home, "target")
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	must(t, writer.WriteHeader(&tar.Header{Name: "top/a", Mode: 0o644}))
	must(t, writer.Close())
	h.write(home+"/secret.tar", archive.String())
	h.write(home+"/"+strings.Repeat("d/", 4)+"a", "")
	outside := func() (paths []string) {
		must(t, filepath.WalkDir(h.root, func(path string, _ fs.DirEntry, err error) error {
			if path == cachedir || path == target {
				return fs.SkipDir
			}
			paths = append(paths, path)
			return err
		}))
		return paths
	}
	before := outside()

	names := []string{"../../../../up", "../../../up", "../../up", "../..", "..", ".", "a/../../../../up", "|../../../up", h.root + "/top", "a\x00"}
	m := &minion.Minion{Log: slog.New(slog.DiscardHandler), Master: anyNameMaster{names}, Config: config.Defaults().With(value.DictOf(
		"id", "m", "cachedir", cachedir, "extension_modules", cachedir+"/extmods", "sock_dir", cachedir+"/run", "conf_file", cachedir+"/etc/minion",
		"python_interpreter", cachedir+"/no-python",
	))}
	call := func(jid, function string, args ...any) string {
		result, err := m.NewEnv(value.NewDict(), value.NewDict(), value.DictOf("jid", jid)).Call(t.Context(), function, args...)
		if err != nil {
			return err.Error()
		}
		return value.Repr(result)
	}
	for _, name := range append(names, "base") {
		in := module.Kw("saltenv", name)
		for _, function := range []string{"cp.cache_file", "cp.cache_dir", "cp.get_file_str"} {
			call("1", function, "salt://"+name)
			call("1", function, "salt://dir", in)
			call("1", function, "salt://dir?saltenv="+name)
		}
		call("1", "cp.cache_master", in)
		call("1", "cp.cache_dir", "salt://dir", module.Kw("saltenv", name, "include_empty", true))
		call("1", "cp.get_template", "salt://"+name, "")
		call("1", "cp.get_template", "salt://a", "", in)
		call("1", "cp.get_dir", "salt://dir", target+"/copy", in)
		call("1", "state.soft_kill", name)
		call(name, "state.sls", "a", module.Kw("cache_name", name))
		for _, links := range []bool{false, true} {
			call(name, "state.single", "file.recurse", target+"/tree", module.Kw("source", "salt://dir?saltenv="+name, "keep_symlinks", links, "include_empty", true))
		}
		call("1", "saltutil.sync_modules", module.Kw("saltenv", name, "refresh", false))
		call("1", "schedule.add", name, module.Kw("function", "test.ping", "hours", 1, "offline", true))
		if listed := call("1", "cp.list_minion", in); strings.Contains(listed, "secret") {
			t.Errorf("the environment %q lists %s", name, listed)
		}
		must(t, m.Records().Save(job.Record{Publication: value.DictOf("jid", name)}))
		must(t, m.Spool().Put(name, value.DictOf("jid", name)))
	}
	roundabout := "/../../.." + filepath.Join(h.root, home, "secret.tar")
	call("1", "cp.cache_local_file", roundabout)
	call("1", "state.single", "archive.extracted", target+"/archive", module.Kw("source", roundabout, "source_hash_update", true, "source_hash", sha256Of(t, archive.Bytes())))

	if after := outside(); !slices.Equal(after, before) {
		t.Errorf("outside the cache are now %q", after)
	}
	for _, made := range []string{
		"cache/files/base/dir/a", "cache/extrn_files/base/a", "cache/extmods/modules/a.py", "cache/state_pause", "cache/localfiles", "cache/base.cache.p",
		"cache/archive_hash/local", "cache/etc/minion.d/_schedule.conf", "target/copy/dir/a", "target/tree/a",
	} {
		if found, _ := filepath.Glob(filepath.Join(h.root, home, made)); found == nil {
			t.Errorf("the harmless names did not make %s", made)
		}
	}
}

func sha256Of(t *testing.T, data []byte) string {
	sum, err := digest.Bytes("sha256", data)
	must(t, err)
	return sum
}
