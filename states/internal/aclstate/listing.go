package aclstate

import (
	"context"
	"strconv"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// listing is what acl.getfacl returned, seen for one type of entry.
type listing struct {
	files    *value.Dict
	kind     string
	defaults bool
}

func (t target) read(ctx context.Context, env *module.Env, recurse bool) (listing, error) {
	if !pypath.Exists(t.Name) {
		return listing{}, module.Errorf("%s does not exist", t.Name)
	}
	files, err := systool.CallDict(ctx, env, "acl.getfacl", t.Name, module.Kw("recursive", recurse))
	l := listing{files: files, kind: strings.TrimPrefix(strings.TrimPrefix(t.Type, "default:"), "d:")}
	l.defaults = l.kind != t.Type
	if err == nil && !l.defaults && !files.GetDict(t.Name).GetBool(l.kind) {
		err = module.Errorf("ACL Type does not exist")
	}
	return l, err
}

// bits returns the permissions that a file's entry gives. Without a name it is the entry of the file's own user or group.
func (l listing) bits(path, who string) (bits int, found bool) {
	file := l.files.GetDict(path)
	if l.defaults {
		file = file.GetDict("defaults")
	}
	for i, item := range value.Listify(file.Get(l.kind)) {
		entry, _ := item.(*value.Dict)
		for name, content := range entry.Fields() {
			if fields, ok := content.(*value.Dict); ok && (name == who || (who == "" && i == 0)) {
				n, _ := value.AsInt(fields.Get("octal"))
				bits, found = int(n), true
			}
		}
	}
	return bits, found
}

func (l listing) anyNames(who string) bool {
	for path := range l.files.Fields() {
		if _, found := l.bits(path, who); found {
			return true
		}
	}
	return false
}

// allGrant reports whether every file gives who the permissions. An X is met by a plain file with or without x.
func (l listing) allGrant(who, perms string) bool {
	for path := range l.files.Fields() {
		isDir := pypath.IsDir(path)
		if l.defaults && !isDir && l.files.Len() > 1 {
			continue
		}
		bits, found := l.bits(path, who)
		if strings.Contains(perms, "X") && !isDir {
			bits |= 1
		}
		if !found || bits != octal(perms) {
			return false
		}
	}
	return true
}

func octal(perms string) int {
	if digit, err := strconv.Atoi(perms); err == nil {
		return digit
	}
	bits := 0
	for i, letter := range "rwx" {
		if strings.ContainsRune(strings.ToLower(perms), letter) {
			bits |= 4 >> i
		}
	}
	return bits
}

func letters(bits int) string {
	shown := []byte("rwx")
	for i := range shown {
		if bits&(4>>i) == 0 {
			shown[i] = '-'
		}
	}
	return string(shown)
}
