package aclmod

import (
	"cmp"
	"strings"

	"pinch/internal/systool"
	"pinch/internal/value"
)

// parseListing reads what getfacl prints.
func parseListing(text string) *value.Dict {
	files := value.NewDict()
	var file *value.Dict
	for line := range strings.SplitSeq(text, "\n") {
		if path, ok := strings.CutPrefix(line, "# file: "); ok {
			file = value.DictOf("comment", value.NewDict(), "user", value.NewList(), "group", value.NewList())
			files.Set(unescape(path), file)
		}
		switch header, isHeader := strings.CutPrefix(line, "# "); {
		case file == nil:
		case isHeader:
			addHeader(file, header)
		default:
			addEntry(file, line)
		}
	}
	return files
}

// unescape also reads the doubled backslash, as in DOMAIN\\user.
func unescape(name string) string {
	return systool.Unescape(strings.ReplaceAll(name, `\\`, `\134`))
}

func addHeader(file *value.Dict, header string) {
	key, text, _ := strings.Cut(header, ": ")
	file.GetDict("comment").Set(key, unescape(text))
	if key != "flags" {
		return
	}
	for i, flag := range []string{"suid", "sgid", "sticky"} {
		if i < len(text) && text[i] != '-' {
			file.Set(flag, true)
		}
	}
}

func addEntry(file *value.Dict, line string) {
	line, isDefault := strings.CutPrefix(line, "default:")
	fields := strings.Split(line, ":")
	if len(fields) < 3 {
		return
	}
	kind, name := fields[0], unescape(fields[1])
	switch headers := file.GetDict("comment"); kind {
	case "user":
		name = cmp.Or(name, headers.GetStr("owner"))
	case "group":
		name = cmp.Or(name, headers.GetStr("group"))
	}
	if isDefault {
		if !file.Has("defaults") {
			file.Set("defaults", value.NewDict())
		}
		file = file.GetDict("defaults")
	}
	// The last field is that of the "#effective:" remark, if there is one.
	entry := value.DictOf(name, permissions(fields[len(fields)-1]))
	file.Set(kind, value.NewList(append(value.Listify(file.Get(kind)), entry)...))
}

func permissions(letters string) *value.Dict {
	allowed, octal := value.NewDict(), 0
	for i, name := range []string{"read", "write", "execute"} {
		has := strings.Contains(letters, "rwx"[i:i+1])
		allowed.Set(name, has)
		if has {
			octal |= 4 >> i
		}
	}
	return value.DictOf("permissions", allowed, "octal", octal)
}
