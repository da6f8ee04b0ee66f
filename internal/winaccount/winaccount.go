//go:build windows

// Package winaccount manages the local users and groups of a Windows host.
package winaccount

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/windows"

	"pinch/internal/wincall"
)

// System is this host's accounts. Tests replace it under Wine, whose account functions are stubs.
var System Database = netAPI{}

// Database is what the system does with accounts. Names are compared without regard to case.
type Database interface {
	Users() ([]string, error)
	// User also finds a user of a domain, as DOMAIN\name or name@domain.
	User(name string) (User, error)
	AddUser(name, password string) error
	// UpdateUser stores what change does to a local user's settings, all or nothing. An empty password keeps the old one.
	UpdateUser(name, password string, change func(*Settings)) error
	RenameUser(name, newName string) error
	DeleteUser(name string) error
	// LogOn tries a password, and gives the system's reason if the user may not log on with it.
	LogOn(name, password string) error

	Groups() ([]string, error)
	// Group has the members as Qualify writes them.
	Group(name string) (Group, error)
	AddGroup(name string) error
	DeleteGroup(name string) error
	SetMember(group, account string, isMember bool) error
	// Qualify writes the name or SID of any account as DOMAIN\name. An unknown one is taken to be local.
	Qualify(account string) string
}

// Group is a local group.
type Group struct {
	Name, SID string
	Members   []string
}

// User is an account.
type User struct {
	Settings
	Name, SID                  string
	Groups                     []string
	PasswordChanged, LastLogon time.Time
	Logons, FailedLogons       int
}

// Settings are the parts of a user that can be changed.
type Settings struct {
	FullName, Description, Home, HomeDrive, LogonScript, Profile string
	// Expires is zero for an account that never does.
	Expires                                                                time.Time
	Disabled, Locked, PasswordExpired, PasswordNeverExpires, PasswordFixed bool
}

// What the functions of a Database fail with when a name is unknown.
const (
	ErrNoGroup = wincall.NetStatus(2220)
	ErrNoUser  = wincall.NetStatus(2221)
)

// IsMissing reports whether an error says that there is no such user or group.
func IsMissing(err error) bool {
	return slices.ContainsFunc([]error{ErrNoUser, ErrNoGroup, windows.ERROR_NO_SUCH_ALIAS}, func(missing error) bool { return errors.Is(err, missing) })
}

// Among reports whether a name is in a list, whatever its case.
func Among(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

// ParseExpiry reads when an account is to expire: "Never", a local date with or without a time, or seconds since 1970.
func ParseExpiry(text string) (when time.Time, ok bool) {
	if text == "Never" {
		return when, true
	}
	for _, layout := range []string{time.DateTime, time.DateOnly, "2006-01-02 15:04", "2006-01-02T15:04:05", "1/2/2006", "Jan 2, 2006", "January 2, 2006"} {
		if when, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return when, 0 < when.Unix() && when.Unix() < never
		}
	}
	seconds, err := strconv.ParseUint(text, 10, 32)
	return time.Unix(int64(seconds), 0), err == nil && seconds > 0
}

// FormatTime writes a local time, or "Never" for zero.
func FormatTime(t time.Time) string {
	if t.IsZero() {
		return "Never"
	}
	return t.Format(time.DateTime)
}
