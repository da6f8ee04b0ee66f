//go:build unix

package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tarOf(t *testing.T, headers ...tar.Header) []byte {
	t.Helper()
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, header := range headers {
		header.Mode = 0o755
		content := ""
		if header.Typeflag == 0 {
			content, header.Size = "new", 3
		}
		must(t, w.WriteHeader(&header))
		_, err := io.WriteString(w, content)
		must(t, err)
	}
	must(t, w.Close())
	return data.Bytes()
}

func extract(t *testing.T, data []byte, dir string) error {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a")
	must(t, os.WriteFile(path, data, 0o600))
	_, err := Archive{Path: path, Format: Tar}.Extract(t.Context(), dir, Options{})
	return err
}

func TestNothingIsWrittenOutside(t *testing.T) {
	base := t.TempDir()
	outside := filepath.Join(base, "outside")
	kept := filepath.Join(outside, "kept")
	must(t, os.Mkdir(outside, 0o700))
	must(t, os.WriteFile(kept, []byte("old"), 0o600))
	link := func(name, to string) tar.Header {
		return tar.Header{Name: name, Linkname: to, Typeflag: tar.TypeSymlink}
	}
	hard := func(name, to string) tar.Header { return tar.Header{Name: name, Linkname: to, Typeflag: tar.TypeLink} }
	for _, c := range []struct {
		name    string
		members []tar.Header
		refused bool
	}{
		{"dots", []tar.Header{{Name: "../outside/kept"}}, true},
		{"absolute name", []tar.Header{{Name: kept}}, false},
		{"relative link", []tar.Header{link("l", "../outside"), {Name: "l/kept"}}, true},
		{"absolute link", []tar.Header{link("l", outside), {Name: "l/kept"}}, true},
		{"folder over link", []tar.Header{link("l", outside), {Name: "l/", Typeflag: tar.TypeDir}}, true},
		{"file over link", []tar.Header{link("l", kept), {Name: "l"}}, false},
		{"hard link", []tar.Header{hard("h", "../outside/kept"), {Name: "h"}}, true},
		{"hard link through link", []tar.Header{link("l", outside), hard("h", "l/kept")}, true},
		{"hard link to link", []tar.Header{link("l", kept), hard("h", "l"), {Name: "h"}}, false},
	} {
		err := extract(t, tarOf(t, c.members...), filepath.Join(base, c.name))
		if (err != nil) != c.refused {
			t.Errorf("%s: the error is %v", c.name, err)
		}
		entries, _ := os.ReadDir(outside)
		content, _ := os.ReadFile(kept)
		info, _ := os.Stat(outside)
		if len(entries) != 1 || string(content) != "old" || info.Mode().Perm() != 0o700 {
			t.Fatalf("%s: the folder outside has changed", c.name)
		}
	}
}

func TestAbsoluteLinkThatStaysInside(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "real"), 0o755))
	must(t, os.Symlink(filepath.Join(dir, "real"), filepath.Join(dir, "l")))
	must(t, extract(t, tarOf(t, tar.Header{Name: "l/f"}), dir))
	_, err := os.Stat(filepath.Join(dir, "real/f"))
	must(t, err)
}

func TestCompressions(t *testing.T) {
	for name, compress := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gzip": func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
		"lzma": func(w io.Writer) (io.WriteCloser, error) { return lzma.NewWriter(w) },
		"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	} {
		var data bytes.Buffer
		w, err := compress(&data)
		must(t, err)
		_, err = w.Write(tarOf(t, tar.Header{Name: "d/f"}))
		must(t, err)
		must(t, w.Close())
		dir := t.TempDir()
		must(t, extract(t, data.Bytes(), dir))
		if content, _ := os.ReadFile(filepath.Join(dir, "d/f")); string(content) != "new" {
			t.Errorf("%s gave %q", name, content)
		}
		if extract(t, data.Bytes()[:data.Len()/2], t.TempDir()) == nil {
			t.Errorf("half of a %s stream was accepted", name)
		}
	}
}

func TestTruncatedMemberKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "f"), []byte("old"), 0o600))
	err := extract(t, tarOf(t, tar.Header{Name: "f"})[:tarBlock+1], dir)
	content, _ := os.ReadFile(filepath.Join(dir, "f"))
	entries, _ := os.ReadDir(dir)
	if err == nil || string(content) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, %d entries", err, content, len(entries))
	}
}
