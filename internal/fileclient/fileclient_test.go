package fileclient

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/digest"
	"pinch/internal/value"
)

// fakeMaster serves files four bytes at a time.
type fakeMaster struct {
	files   map[string]string
	corrupt bool
	asked   []string
}

func (m *fakeMaster) Request(_ context.Context, cmd string, fields *value.Dict) (value.Value, error) {
	m.asked = append(m.asked, cmd)
	content, found := m.files[fields.GetStr("path")]
	switch {
	case cmd == "_file_list":
		return value.ListOf("b", "../up", "a/../../up", `a\..\..\up`, "/etc/passwd", "", "a/x", "./a//x"), nil
	case cmd == "_symlink_list":
		return value.DictOf("../up", "a", "/top", "a", `a\..\..\up`, "a", "./a//link", "b"), nil
	case cmd == "_serve_file":
		if m.corrupt {
			content = strings.ToUpper(content)
		}
		offset, _ := value.AsInt(fields.Get("loc"))
		rest := content[min(int(offset), len(content)):]
		return value.DictOf("data", rest[:min(4, len(rest))], "dest", "../../elsewhere"), nil
	case !found:
		return value.ListOf("", nil), nil
	}
	hash, err := digest.Bytes("sha256", []byte(content))
	return value.ListOf(value.DictOf("hsum", hash, "hash_type", "sha256"), nil), err
}

func setUp(t *testing.T, files map[string]string) (*fakeMaster, func() *Remote) {
	m, cfg := &fakeMaster{files: files}, config.FromDict(value.DictOf("cachedir", t.TempDir()))
	return m, func() *Remote { return NewRemote(m, cfg) }
}

func wantContent(t *testing.T, r *Remote, name, want string) string {
	t.Helper()
	path, err := r.Cache(t.Context(), "base", name)
	if got, _ := os.ReadFile(path); err != nil || string(got) != want {
		t.Fatalf("%s holds %q, %v; want %q", name, got, err, want)
	}
	return path
}

func TestEachQuestionIsAskedOnce(t *testing.T) {
	m, newJob := setUp(t, map[string]string{"a": "12345678"})
	r := newJob()
	for range 2 {
		wantContent(t, r, "a", "12345678")
		_, _ = r.Cache(t.Context(), "base", "missing")
		_, _ = r.List(t.Context(), "base", "")
		_, _ = r.List(t.Context(), "base", "a/")
	}
	wantContent(t, newJob(), "a", "12345678")
	want := "_file_hash_and_stat _serve_file _serve_file _file_hash_and_stat _file_list _file_hash_and_stat"
	if got := strings.Join(m.asked, " "); got != want {
		t.Errorf("asked %s\n want %s", got, want)
	}
}

func TestCacheFollowsTheMaster(t *testing.T) {
	m, newJob := setUp(t, map[string]string{"a": "first"})
	r := newJob()
	path := wantContent(t, r, "a", "first")

	m.files["a"] = "changed during the job"
	if err := os.WriteFile(path, []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantContent(t, r, "a", "changed during the job")

	m.files = map[string]string{"a/b/c": "now a folder"}
	wantContent(t, newJob(), "a/b/c", "now a folder")
	m.files = map[string]string{"a": "a file again"}
	wantContent(t, newJob(), "a", "a file again")

	m.files["a"], m.corrupt = "never arrives whole", true
	_, err := newJob().Cache(t.Context(), "base", "a")
	if kept, _ := os.ReadFile(path); err == nil || errors.Is(err, fs.ErrNotExist) || string(kept) != "a file again" {
		t.Errorf("a corrupt download gave %v and left %q", err, kept)
	}
}

func TestNamesNeverLeadOutside(t *testing.T) {
	m, newJob := setUp(t, map[string]string{"../up": "x", "a": "x"})
	cases := [][2]string{{"base", "../up"}, {"base", "a/../../up"}, {"../..", "a"}, {"/tmp", "a"}, {"base", ""}, {"base", "|../up"}, {"", "a"}}
	if runtime.GOOS == "windows" {
		for _, name := range []string{`..\up`, `a\..`, `C:\top`, "a:stream", "a/NUL", ".. "} {
			cases = append(cases, [2]string{"base", name}, [2]string{name, "a"})
		}
		cases = append(cases, [2]string{`\\server\share`, "a"}) // a name loses its leading slashes instead
	}
	for _, c := range cases {
		if _, err := newJob().Cache(t.Context(), c[0], c[1]); !errors.Is(err, fs.ErrNotExist) || len(m.asked) > 0 {
			t.Errorf("%v gave %v", c, err)
		}
	}
	if names, err := newJob().List(t.Context(), "base", ""); !slices.Equal(names, []string{"a/x", "b"}) {
		t.Errorf("listed %q, %v", names, err)
	}
	if links, err := newJob().Symlinks(t.Context(), "base", ""); len(links) != 1 || links["a/link"] != "b" {
		t.Errorf("the links are %q, %v", links, err)
	}
}

func TestLocalListingEndsAtALinkLoop(t *testing.T) {
	root := t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(root, "a"), nil, 0o600), os.Symlink(".", filepath.Join(root, "loop"))); err != nil {
		t.Fatal(err)
	}
	local := NewLocal(value.DictOf("base", []string{root}), config.FromDict(value.NewDict()))
	if names, err := local.List(t.Context(), "base", ""); !slices.Equal(names, []string{"a"}) {
		t.Errorf("listed %q, %v", names, err)
	}
}
