// Package textedit changes text files so that what an edit does not touch stays as it was: the encoding, the byte
// order mark, the line endings, and bytes that are not valid text.
package textedit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/pypath"
	"pinch/internal/textenc"
)

var errPipe = errors.New("a pipe cannot be edited")

// File is a text file as it was read.
type File struct {
	Path string
	// Text is the content without its byte order mark. It is UTF-8, or else the file's own bytes.
	Text string

	raw   []byte
	mark  string
	codec *codec      // nil if Text has the file's own bytes
	info  fs.FileInfo // nil for a file that is not there yet
}

// Open reads a file. Without an encoding, UTF-16 and UTF-32 are known by their mark, and all else is left as bytes.
// A device or pipe reads as empty.
func Open(path, encoding string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, info: info}
	if info.Mode().IsRegular() || info.IsDir() {
		if f.raw, err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	return f, f.decode(encoding)
}

// OpenOrNew is Open for which a missing file is an empty one.
func OpenOrNew(path string) (*File, error) {
	f, err := Open(path, "")
	if errors.Is(err, fs.ErrNotExist) {
		return &File{Path: path}, nil
	}
	return f, err
}

// markOf returns the byte order mark that data starts with, and the encoding that it stands for.
func markOf(data []byte) (mark, encoding string) {
	for _, known := range [][2]string{
		{"\xef\xbb\xbf", "utf-8"}, {"\xff\xfe\x00\x00", "utf-32-le"}, {"\x00\x00\xfe\xff", "utf-32-be"},
		{"\xff\xfe", "utf-16-le"}, {"\xfe\xff", "utf-16-be"},
	} {
		if bytes.HasPrefix(data, []byte(known[0])) {
			return known[0], known[1]
		}
	}
	return "", ""
}

func (f *File) decode(given string) error {
	mark, encoding := markOf(f.raw)
	if given != "" && (mark == "" || !strings.HasPrefix(squash(given), "utf")) {
		mark, encoding = "", given
	}
	body := f.raw[len(mark):]
	f.mark, f.Text = mark, string(body)
	if encoding == "" {
		return nil
	}
	c, err := codecNamed(encoding)
	if err != nil || c.decode == nil {
		return err
	}
	// Only a text that encodes back to the same bytes can be edited without loss.
	text := c.decode(body)
	if again, _ := c.encode(text, "strict"); bytes.Equal(again, body) {
		f.Text, f.codec = text, c
		return nil
	}
	if given != "" {
		return fmt.Errorf("%s is not valid %s", f.Path, encoding)
	}
	f.mark, f.Text = "", string(f.raw)
	return nil
}

// Exists reports whether the file was there when it was read.
func (f *File) Exists() bool { return f.info != nil }

// Binary reports whether the file does not look like text.
func (f *File) Binary() bool { return textenc.IsBinary([]byte(f.Text[:min(len(f.Text), SniffSize)])) }

// Save gives the file a new text, through any link.
func (f *File) Save(text string) error { return f.SaveWithBackup(text, "") }

// SaveWithBackup is Save that also keeps the old content under the path backup, unless that is "".
func (f *File) SaveWithBackup(text, backup string) error {
	data, err := f.encode(text)
	if err != nil {
		return err
	}
	opts := host.WriteOptions{FollowSymlinks: true}
	if backup != "" && f.Exists() {
		// The backup is made once the new content is on disk, so that a full disk leaves neither behind.
		opts.Check = func(string) error { return f.backUp(backup) }
	}
	return host.WriteFile(f.Path, append([]byte(f.mark), data...), opts)
}

// Append adds lines to the end of the file. It does so in place, since the file may be a log that a program has open.
func (f *File) Append(lines ...string) error {
	text := Append(f.Text, lines...)
	if !f.Exists() {
		return f.Save(text)
	}
	data, err := f.encode(text[len(f.Text):])
	if err != nil {
		return err
	}
	return host.AppendFile(f.Path, data)
}

// encode returns the bytes to write. It refuses a pipe, where that would wait for a reader without end.
func (f *File) encode(text string) ([]byte, error) {
	if f.Exists() && f.info.Mode()&fs.ModeNamedPipe != 0 {
		return nil, fmt.Errorf("%s: %w", f.Path, errPipe)
	}
	if f.codec == nil {
		return []byte(text), nil
	}
	return f.codec.encode(text, "strict")
}

// backUp copies the ACL too: without it, the mode would give the file's group all that the ACL's mask allows.
func (f *File) backUp(path string) error {
	opts := host.WriteOptions{Mode: f.info.Mode(), ExactMode: true, Fresh: true, AttributesOf: pypath.Real(f.Path)}
	if os.Geteuid() == 0 {
		opts.Owner = new(host.OwnerOf(f.info))
	}
	if err := host.WriteFile(path, f.raw, opts); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, f.info.ModTime())
}
