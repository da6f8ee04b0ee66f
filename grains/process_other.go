//go:build !windows

package grains

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/value"
)

func account(ctx context.Context) *value.Dict {
	var accounts host.Accounts
	username, groupname := strconv.Itoa(os.Getuid()), ""
	if user, ok := accounts.UserByID(ctx, os.Getuid()); ok {
		username = user.Name
		groupname, _ = accounts.GroupName(ctx, user.GID)
	}
	return value.DictOf(
		"shell", cmp.Or(os.Getenv("SHELL"), "/bin/sh"),
		"username", username, "groupname", groupname,
		"uid", os.Getuid(), "gid", os.Getgid(),
	)
}

func localeSettings() (language, encoding value.Value, zone string) {
	language, encoding = pythonLocale(os.Getenv("LC_ALL"), cmp.Or(os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	zone, _ = time.Now().Zone()
	return language, encoding, zone
}

// pythonLocale reads the C locale as Python does: as American English in UTF-8, unless LC_ALL insists on it.
func pythonLocale(forced, preferred string) (language, encoding value.Value) {
	if forced == "C" || forced == "POSIX" {
		return value.None, value.None
	}
	name, _, _ := strings.Cut(cmp.Or(forced, preferred, "C"), "@")
	name, charset, _ := strings.Cut(name, ".")
	if name == "C" || name == "POSIX" {
		name, charset = "en_US", "UTF-8"
	}
	if strings.EqualFold(strings.ReplaceAll(charset, "-", ""), "utf8") {
		charset = "UTF-8"
	}
	return value.Str(name), value.Str(cmp.Or(charset, "ISO8859-1"))
}
