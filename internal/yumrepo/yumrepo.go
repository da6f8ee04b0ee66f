// Package yumrepo reads and writes the .repo files of dnf and yum.
package yumrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/host"
	"pinch/internal/value"
)

// File is one .repo file.
type File struct {
	Path string
	// Repos maps each id to a dict of its settings, in which "comments" lists the comments of its section.
	Repos *value.Dict

	header string // the comments above the first section
}

// DefaultDirs returns the folders in which the package manager looks for .repo files.
func DefaultDirs() []string {
	for _, path := range []string{"/etc/yum/yum.conf", "/etc/yum.conf", "/etc/dnf/dnf.conf"} {
		// A broken file is for dnf to complain of.
		if conf, err := Load(path); err == nil && conf.Repos.GetDict("main").GetBool("reposdir") {
			return strings.Fields(strings.ReplaceAll(conf.Repos.GetDict("main").GetStr("reposdir"), ",", " "))
		}
	}
	return []string{"/etc/yum/repos.d", "/etc/yum.repos.d"}
}

// LoadDirs reads the .repo files in those of the folders that exist.
func LoadDirs(dirs []string) ([]*File, error) {
	var files []*File
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".repo" {
				continue
			}
			file, err := Load(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// Load reads a file. One that does not exist is empty.
func Load(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parse(path, string(data))
}

func parse(path, text string) (*File, error) {
	p := parser{file: &File{Path: path, Repos: value.NewDict()}}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if err := p.read(line); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, i+1, err)
		}
	}
	return p.file, nil
}

type parser struct {
	file    *File
	section *value.Dict
	key     string // of the setting that a line indented further would continue
	indent  int
}

func (p *parser) read(raw string) error {
	line := strings.TrimSpace(raw)
	indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
	isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";")
	separator := strings.IndexAny(line, "=:")
	switch {
	case line == "":
	case isComment && p.section == nil:
		p.file.header += line + "\n"
	case isComment:
		p.section.Set("comments", append(value.Strings(p.section.Get("comments")), strings.TrimSpace(line[1:])))
	case p.key != "" && indent > p.indent:
		p.section.Set(p.key, p.section.GetStr(p.key)+"\n"+line)
	case line[0] == '[' && strings.Contains(line, "]"):
		id := line[1:strings.LastIndexByte(line, ']')]
		if !p.file.Repos.Has(id) {
			p.file.Repos.Set(id, value.NewDict())
		}
		p.section, p.key = p.file.Repos.GetDict(id), ""
	case line[0] == '[':
		return errors.New("a [section] lacks its closing bracket")
	case p.section == nil:
		return errors.New("a setting comes before the first [section]")
	case separator <= 0:
		return errors.New("expected NAME=VALUE")
	default:
		p.key, p.indent = strings.ToLower(strings.TrimSpace(line[:separator])), indent
		p.section.Set(p.key, strings.TrimSpace(line[separator+1:]))
	}
	return nil
}

// Save writes the file in Salt's layout, which has each section's comments at its end.
func (f *File) Save() error {
	return host.WriteFile(f.Path, []byte(f.text()), host.WriteOptions{FollowSymlinks: true})
}

func (f *File) text() string {
	var text strings.Builder
	text.WriteString(f.header)
	for id := range f.Repos.Fields() {
		fmt.Fprintf(&text, "[%s]\n", id)
		settings := f.Repos.GetDict(id)
		for key, setting := range settings.Fields() {
			if key != "comments" {
				fmt.Fprintf(&text, "%s=%s\n", key, strings.ReplaceAll(Text(setting), "\n", "\n "))
			}
		}
		text.WriteString(Comments(settings.Get("comments")) + "\n")
	}
	return text.String()
}

// Text returns a setting as it is read back from a file. The items of a list go on lines of their own.
func Text(setting value.Value) string {
	if on, isBool := setting.(value.Bool); isBool && bool(on) {
		return "1"
	} else if isBool {
		return "0"
	}
	return strings.TrimSpace(strings.Join(value.Strings(setting), "\n"))
}

// Comments returns one comment, or a list of them, as lines of a file.
func Comments(comments value.Value) string {
	var text strings.Builder
	for _, comment := range value.Strings(comments) {
		for line := range strings.SplitSeq(comment, "\n") {
			text.WriteString("# " + strings.TrimSpace(strings.TrimLeft(line, "#")) + "\n")
		}
	}
	return text.String()
}

// IsUnset reports whether a value stands for removing a setting. False and 0 are settings.
func IsUnset(setting value.Value) bool { return Text(setting) == "" }
