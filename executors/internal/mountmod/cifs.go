package mountmod

import (
	"cmp"
	"strings"

	"pinch/internal/host"
)

// hasCIFSHelper reports whether mount will hand this device to mount.cifs. Without that program the options go straight
// to the kernel. Without a type, mount takes //server/share for a Windows share.
func hasCIFSHelper(fstype, device string) bool {
	if (fstype == "" || fstype == "auto") && strings.HasPrefix(device, "//") {
		fstype = "cifs"
	}
	return (fstype == "cifs" || fstype == "smb3") && host.Which("mount."+fstype) != ""
}

// takePassword removes the password from the options of mount.cifs, which also reads it from $PASSWD, where other users
// cannot see it. For that program the first password counts, and any comma ends it, even a doubled one.
func takePassword(opts []string) (rest []string, password string) {
	for option := range strings.SplitSeq(strings.Join(opts, ","), ",") {
		switch name, text, _ := strings.Cut(option, "="); {
		case text != "" && (name == "password" || name == "pass"):
			password = cmp.Or(password, text)
		case option != "":
			rest = append(rest, option)
		}
	}
	return rest, password
}
