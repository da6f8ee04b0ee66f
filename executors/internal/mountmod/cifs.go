package mountmod

import (
	"cmp"
	"slices"
	"strings"
)

// withoutCIFSPassword takes the password out of the command that mounts a Windows share, since mount.cifs also reads
// it from $PASSWD, where other users cannot see it.
func withoutCIFSPassword(argv []string) (rest []string, password string, found bool) {
	kind, at := slices.Index(argv, "-t")+1, slices.Index(argv, "-o")+1
	if argv[0] != "mount" || kind == 0 || at == 0 || at > kind || (argv[kind] != "cifs" && argv[kind] != "smb3") {
		return nil, "", false
	}
	var kept []string
	for _, option := range strings.Split(argv[at], ",") {
		switch name, text, _ := strings.Cut(option, "="); {
		case option == "":
			return nil, "", false // a doubled comma may be part of the password, and how that is read is up to the helper
		case text != "" && (name == "password" || name == "pass"):
			password, found = text, true
		default:
			kept = append(kept, option)
		}
	}
	rest = slices.Clone(argv)
	rest[at] = cmp.Or(strings.Join(kept, ","), "defaults")
	return rest, password, found
}
