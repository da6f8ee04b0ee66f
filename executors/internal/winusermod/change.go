//go:build windows

package winusermod

import (
	"cmp"
	"context"
	"errors"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winaccount"
)

type addArgs struct {
	Name        string      `salt:"name"`
	Password    string      `salt:"password,default=None"`
	FullName    string      `salt:"fullname,default=None"`
	Description string      `salt:"description,default=None"`
	Groups      value.Value `salt:"groups,default=None"`
	Home        string      `salt:"home,default=None"`
	HomeDrive   string      `salt:"homedrive,default=None"`
	Profile     string      `salt:"profile,default=None"`
	LogonScript string      `salt:"logonscript,default=None"`
}

// add creates a local user, and reports whether it could also be put in its groups.
func add(ctx context.Context, env *module.Env, a addArgs) (value.Value, error) {
	if a.Name == "" {
		return value.False, nil
	}
	if err := winaccount.System.AddUser(a.Name, a.Password); err != nil {
		return nil, failedTo("create", a.Name, err)
	}
	_, err := update(ctx, env, updateArgs{Name: a.Name, FullName: a.FullName, Description: a.Description, Home: a.Home,
		HomeDrive: a.HomeDrive, Profile: a.Profile, LogonScript: a.LogonScript})
	if err != nil {
		return nil, errors.Join(err, winaccount.System.DeleteUser(a.Name))
	}
	return chGroups(ctx, env, groupsArgs{a.Name, a.Groups, true})
}

type updateArgs struct {
	Name                 string `salt:"name"`
	Password             string `salt:"password,default=None"`
	FullName             string `salt:"fullname,default=None"`
	Description          string `salt:"description,default=None"`
	Home                 string `salt:"home,default=None"`
	HomeDrive            string `salt:"homedrive,default=None"`
	LogonScript          string `salt:"logonscript,default=None"`
	Profile              string `salt:"profile,default=None"`
	Expiration           string `salt:"expiration_date,default=None"`
	PasswordExpired      *bool  `salt:"expired,default=None"`
	Disabled             *bool  `salt:"account_disabled,default=None"`
	Unlock               bool   `salt:"unlock_account,default=None"`
	PasswordNeverExpires *bool  `salt:"password_never_expires,default=None"`
	PasswordFixed        *bool  `salt:"disallow_change_password,default=None"`
}

// update changes the given settings of a local user. An empty text leaves its setting as it is.
func update(_ context.Context, _ *module.Env, a updateArgs) (value.Value, error) {
	expires, valid := winaccount.ParseExpiry(a.Expiration)
	if a.Expiration != "" && !valid {
		return nil, module.Invalidf("Invalid Date/Time Format: %s", a.Expiration)
	}
	return value.True, failedTo("update", a.Name, winaccount.System.UpdateUser(a.Name, a.Password, func(s *winaccount.Settings) {
		s.FullName, s.Description = cmp.Or(a.FullName, s.FullName), cmp.Or(a.Description, s.Description)
		s.Home, s.HomeDrive = cmp.Or(a.Home, s.Home), cmp.Or(a.HomeDrive, s.HomeDrive)
		s.LogonScript, s.Profile = cmp.Or(a.LogonScript, s.LogonScript), cmp.Or(a.Profile, s.Profile)
		s.PasswordExpired, s.Disabled = *cmp.Or(a.PasswordExpired, &s.PasswordExpired), *cmp.Or(a.Disabled, &s.Disabled)
		s.PasswordNeverExpires = *cmp.Or(a.PasswordNeverExpires, &s.PasswordNeverExpires)
		s.PasswordFixed, s.Locked = *cmp.Or(a.PasswordFixed, &s.PasswordFixed), s.Locked && !a.Unlock
		if valid {
			s.Expires = expires
		}
	}))
}

// updateIfFound is update for the functions that answer False for an unknown user.
func updateIfFound(ctx context.Context, env *module.Env, a updateArgs) (value.Value, error) {
	if _, found, err := find(a.Name); !found {
		return value.False, err
	}
	return update(ctx, env, a)
}

type passwordArgs struct {
	Name     string `salt:"name"`
	Password string `salt:"password"`
}

// setPassword gives a user a new password, in plain text.
func setPassword(ctx context.Context, env *module.Env, a passwordArgs) (value.Value, error) {
	return updateIfFound(ctx, env, updateArgs{Name: a.Name, Password: a.Password})
}

type homeArgs struct {
	Name    string         `salt:"name"`
	Home    string         `salt:"home"`
	_       module.Ignored `salt:"**kwargs"`
	Persist module.Ignored `salt:"persist,default=False"`
}

// chHome sets a user's home folder. It moves no files.
func chHome(ctx context.Context, env *module.Env, a homeArgs) (value.Value, error) {
	return updateIfFound(ctx, env, updateArgs{Name: a.Name, Home: a.Home})
}

type profileArgs struct {
	Name    string `salt:"name"`
	Profile string `salt:"profile"`
}

// chProfile sets the path of a user's roaming profile.
func chProfile(ctx context.Context, env *module.Env, a profileArgs) (value.Value, error) {
	return update(ctx, env, updateArgs{Name: a.Name, Profile: a.Profile})
}

type fullNameArgs struct {
	Name     string `salt:"name"`
	FullName string `salt:"fullname"`
}

// chFullName sets a user's full name, which may be empty.
func chFullName(_ context.Context, _ *module.Env, a fullNameArgs) (value.Value, error) {
	return value.True, failedTo("update", a.Name, winaccount.System.UpdateUser(a.Name, "", func(s *winaccount.Settings) { s.FullName = a.FullName }))
}

type renameArgs struct {
	Name    string `salt:"name"`
	NewName string `salt:"new_name"`
}

// rename gives a local user another name.
func rename(_ context.Context, _ *module.Env, a renameArgs) (value.Value, error) {
	if _, found, err := find(a.Name); !found {
		return nil, cmp.Or(err, module.Errorf("User '%s' does not exist", a.Name))
	}
	if _, taken, _ := find(a.NewName); taken {
		return nil, module.Errorf("User '%s' already exists", a.NewName)
	}
	if err := winaccount.System.RenameUser(a.Name, a.NewName); err != nil {
		return nil, module.Errorf("There was an error renaming '%s' to '%s'. Error: %v", a.Name, a.NewName, err)
	}
	return value.True, nil
}

type deleteArgs struct {
	Name  string `salt:"name"`
	Purge bool   `salt:"purge,default=False"`
	Force bool   `salt:"force,default=False"`
}

// deleteUser removes a local user, and with purge its profile. One who is logged on stays, unless force logs them off.
func deleteUser(_ context.Context, env *module.Env, a deleteArgs) (value.Value, error) {
	user, err := winaccount.System.User(a.Name)
	if err == nil && !winaccount.Among(winaccount.System.Qualify(a.Name), []string{winaccount.System.Qualify(`.\` + user.Name)}) {
		err = errors.New("it is not a local user")
	}
	if err != nil {
		return nil, failedTo("delete", a.Name, err)
	}
	sessions, err := winaccount.Sessions()
	if err != nil {
		env.Log.Warn("Cannot tell who is logged on", "error", err)
	}
	for _, session := range sessions {
		if !session.IsOf(user.Name) {
			continue
		} else if !a.Force {
			env.Log.Error("User " + a.Name + " is currently logged in.")
			return value.False, nil
		} else if err := session.LogOff(); err != nil {
			return nil, failedTo("log off", a.Name, err)
		}
	}
	if a.Purge {
		if err := winaccount.DeleteProfile(user.SID); err != nil {
			return nil, failedTo("remove the profile of", a.Name, err)
		}
	}
	return value.True, failedTo("delete", a.Name, winaccount.System.DeleteUser(user.Name))
}
