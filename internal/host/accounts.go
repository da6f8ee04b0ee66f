package host

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Accounts looks up users and groups: in the files first, then through the name service, with or without cgo.
// An id with no name is an ordinary answer, not an error. The zero value is ready to use, from any goroutine.
type Accounts struct {
	// Root, if set, confines lookups to the files under that folder.
	Root string

	passwd, group, initgroups database
}

// User is an entry of the password database.
type User struct {
	Name, Password     string
	UID, GID           int
	Gecos, Home, Shell string
}

// Group is an entry of the group database.
type Group struct {
	Name, Password string
	GID            int
	Members        []string
}

// User finds a user by name. See UID and Resolve for text that may be a number.
func (a *Accounts) User(ctx context.Context, name string) (User, bool) {
	return parseUser(a.passwd.find(ctx, a.Root, "passwd", nameField, name))
}

// UserByID finds a user by uid.
func (a *Accounts) UserByID(ctx context.Context, uid int) (User, bool) {
	return parseUser(a.passwd.find(ctx, a.Root, "passwd", idField, strconv.Itoa(uid)))
}

// Group finds a group by name. See GID for text that may be a number.
func (a *Accounts) Group(ctx context.Context, name string) (Group, bool) {
	return parseGroup(a.group.find(ctx, a.Root, "group", nameField, name))
}

// groupByID finds a group by gid.
func (a *Accounts) groupByID(ctx context.Context, gid int) (Group, bool) {
	return parseGroup(a.group.find(ctx, a.Root, "group", idField, strconv.Itoa(gid)))
}

// UserName returns the name of a uid. If it has none, the text is the number and named is false.
func (a *Accounts) UserName(ctx context.Context, uid int) (name string, named bool) {
	if user, ok := a.UserByID(ctx, uid); ok {
		return user.Name, true
	}
	return strconv.Itoa(uid), false
}

// GroupName returns the name of a gid. If it has none, the text is the number and named is false.
func (a *Accounts) GroupName(ctx context.Context, gid int) (name string, named bool) {
	if group, ok := a.groupByID(ctx, gid); ok {
		return group.Name, true
	}
	return strconv.Itoa(gid), false
}

// UID reads a user's name or, as chown does, a number, which need not have a name.
func (a *Accounts) UID(ctx context.Context, nameOrID string) (int, bool) {
	if user, ok := a.User(ctx, nameOrID); ok {
		return user.UID, true
	}
	return parseID(nameOrID)
}

// GID reads a group's name or a number, which need not have a name.
func (a *Accounts) GID(ctx context.Context, nameOrID string) (int, bool) {
	if group, ok := a.Group(ctx, nameOrID); ok {
		return group.GID, true
	}
	return parseID(nameOrID)
}

// Resolve finds a user by name or number. A number without an entry is a user of that name and gid, at home in /.
func (a *Accounts) Resolve(ctx context.Context, nameOrID string) (User, bool) {
	if user, ok := a.User(ctx, nameOrID); ok {
		return user, true
	}
	uid, ok := parseID(nameOrID)
	if !ok {
		return User{}, false
	}
	if user, ok := a.UserByID(ctx, uid); ok {
		return user, true
	}
	return User{Name: nameOrID, UID: uid, GID: uid, Home: "/"}, true
}

// Users lists the users that can be enumerated, which those of a directory service often cannot.
func (a *Accounts) Users(ctx context.Context) []User {
	return parseAll(a.passwd.all(ctx, a.Root, "passwd"), parseUser)
}

// Groups lists the groups that can be enumerated.
func (a *Accounts) Groups(ctx context.Context) []Group {
	return parseAll(a.group.all(ctx, a.Root, "group"), parseGroup)
}

// GroupIDs returns all the groups of a user, the primary one first.
func (a *Accounts) GroupIDs(ctx context.Context, user User) []int {
	gids := []int{user.GID}
	add := func(gid int) {
		if !slices.Contains(gids, gid) {
			gids = append(gids, gid)
		}
	}
	for _, group := range parseAll(a.group.local(a.Root, "group").entries, parseGroup) {
		if slices.Contains(group.Members, user.Name) {
			add(group.GID)
		}
	}
	if a.Root == "" && isLookupKey(user.Name) {
		answer := a.initgroups.ask(ctx, "initgroups", user.Name)
		for word := range strings.FieldsSeq(strings.TrimPrefix(answer, user.Name)) {
			if gid, ok := parseID(word); ok {
				add(gid)
			}
		}
	}
	return gids
}

func parseAll[T any](entries []entry, parse func(entry) (T, bool)) []T {
	var all []T
	for _, fields := range entries {
		if parsed, ok := parse(fields); ok {
			all = append(all, parsed)
		}
	}
	return all
}

func parseUser(e entry) (User, bool) {
	uid, hasUID := parseID(e.field(2))
	gid, hasGID := parseID(e.field(3))
	if !hasUID || !hasGID {
		return User{}, false
	}
	return User{Name: e[0], Password: e[1], UID: uid, GID: gid, Gecos: e.field(4), Home: e.field(5), Shell: e.field(6)}, true
}

func parseGroup(e entry) (Group, bool) {
	gid, ok := parseID(e.field(2))
	if !ok {
		return Group{}, false
	}
	members := strings.FieldsFunc(e.field(3), func(r rune) bool { return r == ',' })
	return Group{Name: e[0], Password: e[1], GID: gid, Members: members}, true
}

// parseID refuses the highest id, which to chown and setuid means "leave it as it is".
func parseID(text string) (int, bool) {
	id, err := strconv.ParseUint(text, 10, 32)
	if err != nil || id == math.MaxUint32 {
		return 0, false
	}
	return int(id), true
}
