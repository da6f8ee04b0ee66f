// Package host is how Pinch touches the machine: it runs commands, looks up accounts and writes files.
package host

import (
	"context"
	"os/user"
	"strconv"
)

// Accounts looks up users and groups. The zero value is ready to use.
// An id with no name is an ordinary answer, not an error.
type Accounts struct{}

// User is an entry of the password database.
type User struct {
	Name, Password     string
	UID, GID           int
	Gecos, Home, Shell string
}

// User finds a user by name.
func (a *Accounts) User(_ context.Context, name string) (User, bool) {
	found, err := user.Lookup(name)
	if err != nil {
		return User{}, false
	}
	uid, _ := strconv.Atoi(found.Uid)
	gid, _ := strconv.Atoi(found.Gid)
	return User{Name: found.Username, UID: uid, GID: gid, Gecos: found.Name, Home: found.HomeDir}, true
}
