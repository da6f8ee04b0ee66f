package hostsmod

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

// line is a line of the hosts file. A comment or a blank one has no address.
type line struct {
	raw, address, comment string
	aliases               []string
}

type hostsFile struct {
	*textedit.File
	lines []line
}

// open reads the file that the setting hosts.file names.
func open(ctx context.Context, env *module.Env) (*hostsFile, error) {
	path := value.String(fileops.Option(ctx, env, "hosts.file"))
	file, err := textedit.OpenOrNew(path)
	if err != nil {
		return nil, module.Errorf("Failed to read %s: %s", path, module.OSErrorText(err))
	}
	return parse(file), nil
}

func parse(file *textedit.File) *hostsFile {
	h := &hostsFile{File: file}
	for _, raw := range textedit.Lines(file.Text) {
		entry, comment, _ := strings.Cut(raw, "#")
		l := line{raw: raw, comment: strings.TrimSpace(comment)}
		if fields := strings.Fields(entry); len(fields) > 0 {
			l.address, l.aliases = fields[0], fields[1:]
		}
		h.lines = append(h.lines, l)
	}
	return h
}

// find returns the index of the first line for an address, or -1.
func (h *hostsFile) find(address string) int {
	return slices.IndexFunc(h.lines, func(l line) bool { return l.address == address })
}

func (h *hostsFile) aliases(address string) []string {
	aliases := []string{}
	for _, l := range h.lines {
		if l.address == address {
			aliases = append(aliases, l.aliases...)
		}
	}
	return aliases
}

func (h *hostsFile) dict() *value.Dict {
	hosts, comments := value.NewDict(), 0
	for _, l := range h.lines {
		bare := strings.TrimSpace(l.raw)
		switch {
		case l.address == "" && bare != "":
			hosts.Set(fmt.Sprint("comment-", comments), []string{bare})
			comments++
		case l.address != "" && !hosts.Has(l.address):
			hosts.Set(l.address, value.DictOf("aliases", h.aliases(l.address)))
		}
		if l.address != "" && l.comment != "" {
			hosts.GetDict(l.address).Set("comment", l.comment)
		}
	}
	return hosts
}

// put rewrites the line at an index, or with -1 adds one. A line without aliases goes.
func (h *hostsFile) put(index int, l line) {
	if l.raw = l.address + "\t\t" + strings.Join(l.aliases, " "); l.comment != "" {
		l.raw += "\t\t# " + l.comment
	}
	if l.raw += textedit.Newline(h.Text); len(l.aliases) == 0 {
		l = line{}
	}
	if index < 0 {
		h.lines = append(h.lines, l)
	} else {
		h.lines[index] = l
	}
}

func (h *hostsFile) addAliases(address string, aliases []string) {
	index, l := h.find(address), line{address: address}
	if index >= 0 {
		l = h.lines[index]
	}
	l.aliases = append(l.aliases, aliases...)
	h.put(index, l)
}

func (h *hostsFile) render() string {
	var text strings.Builder
	for i, l := range h.lines {
		text.WriteString(l.raw)
		if l.raw != "" && i < len(h.lines)-1 && !strings.HasSuffix(l.raw, "\n") {
			text.WriteString(textedit.Newline(h.Text))
		}
	}
	return text.String()
}

func (h *hostsFile) save() (value.Value, error) {
	if text := h.render(); text != h.Text {
		return value.True, h.Save(text)
	}
	return value.True, nil
}

// checkText refuses what would turn into a further line or a comment.
func checkText(address, aliases, comment string) error {
	if len(strings.Fields(address)) != 1 || strings.ContainsAny(address+aliases, "#\r\n") || strings.ContainsAny(comment, "\r\n") {
		return module.Invalidf("%q is not a valid entry for the hosts file", strings.TrimSpace(address+" "+aliases+" "+comment))
	}
	return nil
}
