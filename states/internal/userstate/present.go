package userstate

import (
	"context"
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/pwhash"
	"pinch/internal/systool"
	"pinch/internal/value"
)

type presentArgs struct {
	Name            string         `salt:"name"`
	UID             value.Value    `salt:"uid,default=None"`
	GID             value.Value    `salt:"gid,default=None"`
	Usergroup       *bool          `salt:"usergroup,default=None"`
	Groups          *[]string      `salt:"groups,default=None"`
	OptionalGroups  []string       `salt:"optional_groups,default=None"`
	RemoveGroups    bool           `salt:"remove_groups,default=True"`
	Home            value.Value    `salt:"home,default=None"`
	Createhome      bool           `salt:"createhome,default=True"`
	PersistHome     bool           `salt:"persist_home,default=False"`
	Password        value.Value    `salt:"password,default=None"`
	HashPassword    bool           `salt:"hash_password,default=False"`
	EnforcePassword bool           `salt:"enforce_password,default=True"`
	EmptyPassword   bool           `salt:"empty_password,default=False"`
	Shell           value.Value    `salt:"shell,default=None"`
	Unique          bool           `salt:"unique,default=True"`
	System          bool           `salt:"system,default=False"`
	Fullname        *string        `salt:"fullname,default=None"`
	Roomnumber      *string        `salt:"roomnumber,default=None"`
	Workphone       *string        `salt:"workphone,default=None"`
	Homephone       *string        `salt:"homephone,default=None"`
	Other           *string        `salt:"other,default=None"`
	Loginclass      module.Ignored `salt:"loginclass,default=None"`
	Date            *string        `salt:"date,default=None"`
	Mindays         *string        `salt:"mindays,default=None"`
	Maxdays         *string        `salt:"maxdays,default=None"`
	Inactdays       *string        `salt:"inactdays,default=None"`
	Warndays        *string        `salt:"warndays,default=None"`
	Expire          value.Value    `salt:"expire,default=None"`

	WinHomedrive   windowsText `salt:"win_homedrive,default=None"`
	WinProfile     windowsText `salt:"win_profile,default=None"`
	WinLogonscript windowsText `salt:"win_logonscript,default=None"`
	WinDescription windowsText `salt:"win_description,default=None"`

	Nologinit      bool  `salt:"nologinit,default=False"`
	AllowUIDChange bool  `salt:"allow_uid_change,default=False"`
	AllowGIDChange bool  `salt:"allow_gid_change,default=False"`
	PasswordLock   *bool `salt:"password_lock,default=None"`
	Local          bool  `salt:"local,default=False"`
}

const redacted = "XXX-REDACTED-XXX"

// account is the user that a state asks for.
type account struct {
	presentArgs
	env *module.Env

	hash          string   // the wanted password hash, or ""
	groups        []string // those of groups and optional_groups that exist
	missingGroups []string // those of groups that do not
}

// snapshot is what user.info and shadow.info say.
type snapshot struct{ user, shadow *value.Dict }

func (u *account) look(ctx context.Context) (now snapshot, err error) {
	if now.user, err = lookUp(ctx, u.env, u.Name, u.Local); err == nil {
		now.shadow, err = systool.CallDict(ctx, u.env, "shadow.info", u.Name)
	}
	return now, err
}

// present makes sure that a user exists with the given ids, groups, home, shell, password and ageing rules.
// What is not given is left as it is.
func present(ctx context.Context, env *module.Env, a presentArgs) (module.Result, error) {
	for _, field := range []*string{a.Fullname, a.Roomnumber, a.Workphone} {
		if field != nil && strings.Contains(*field, ",") {
			return module.Failedf("Unsupported char ',' in %s", *field), nil
		}
	}
	u := &account{presentArgs: a, env: env}
	if a.Groups != nil {
		u.groups, u.missingGroups = sortOutGroups(ctx, env, *a.Groups)
	}
	if len(u.missingGroups) > 0 && !env.Test { // in a dry run, an earlier state may be about to add them
		return module.Failedf("The following group(s) are not present: %s", strings.Join(u.missingGroups, ",")), nil
	}
	optional, _ := sortOutGroups(ctx, env, a.OptionalGroups)
	u.groups = append(u.groups, optional...)

	before, err := u.look(ctx)
	if err != nil {
		return module.Result{}, err
	}
	if u.hash, err = u.wantedHash(before.shadow.GetStr("passwd")); err != nil {
		return module.Result{}, err
	}
	if before.user.Len() == 0 {
		return u.create(ctx)
	}
	return u.update(ctx, before)
}

// wantedHash hashes a plain password with the salt of the current hash, so that an unchanged password compares equal.
func (u *account) wantedHash(current string) (string, error) {
	if !value.Truth(u.Password) || u.EmptyPassword {
		return "", nil
	}
	password := value.String(u.Password)
	if !u.HashPassword {
		return password, nil
	}
	if algorithm, salt, ok := pwhash.Setting(current); ok {
		if hash, err := pwhash.Hash(algorithm, password, salt); err == nil {
			return hash, nil
		}
	}
	return pwhash.Hash("sha512", password, "")
}

// ageingRule is one of the numbers of a shadow entry.
type ageingRule struct {
	param  string  // also the end of its shadow.set_ function's name
	key    string  // in shadow.info
	label  string  // in a message
	wanted *string // nil leaves it as it is
}

func (u *account) ageingRules() []ageingRule {
	var expire *string
	if value.Truth(u.Expire) {
		expire = new(value.String(u.Expire))
	}
	return []ageingRule{
		{"date", "lstchg", "last change date", u.Date},
		{"mindays", "min", "minimum days", u.Mindays},
		{"maxdays", "max", "maximum days", u.Maxdays},
		{"inactdays", "inact", "inactive days", u.Inactdays},
		{"warndays", "warn", "warn days", u.Warndays},
		{"expire", "expire", "expire days", expire},
	}
}

// days returns the rule as the shadow file has it, in which a date counts days from 1970.
func (r ageingRule) days() value.Value {
	if date, err := time.Parse(time.DateOnly, *r.wanted); err == nil {
		return value.Int(date.Unix() / (24 * 60 * 60))
	}
	return numberOrText(*r.wanted)
}
