//go:build windows

package winaccount

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/sys/windows"

	"pinch/internal/wincall"
	"pinch/internal/wininfo"
)

// The UF_ flags, and TIMEQ_FOREVER.
const (
	flagScript               = 0x1
	flagDisabled             = 0x2
	flagLocked               = 0x10
	flagPasswordFixed        = 0x40
	flagPasswordNeverExpires = 0x10000

	never = 0xffffffff
)

// userInfo is USER_INFO_4, which begins with all of USER_INFO_1.
//
//nolint:unused // the fields that are not read are written back as they came
type userInfo struct {
	name, password                                           *uint16
	passwordAge, privilege                                   uint32
	home, comment                                            *uint16
	flags                                                    uint32
	script                                                   *uint16
	operatorFlags                                            uint32
	fullName, userComment, parameters, workstations          *uint16
	lastLogon, lastLogoff, expires, maxStorage, unitsPerWeek uint32
	logonHours                                               *byte
	failedLogons, logons                                     uint32
	logonServer                                              *uint16
	country, codePage                                        uint32
	sid                                                      *windows.SID
	primaryGroup                                             uint32
	profile, homeDrive                                       *uint16
	passwordExpired                                          uint32
}

func (u *userInfo) settings() Settings {
	text := windows.UTF16PtrToString
	return Settings{
		FullName: text(u.fullName), Description: text(u.comment), Home: text(u.home), HomeDrive: text(u.homeDrive),
		LogonScript: text(u.script), Profile: text(u.profile), Expires: timeUnless(u.expires, never),
		Disabled: u.flags&flagDisabled != 0, Locked: u.flags&flagLocked != 0, PasswordExpired: u.passwordExpired != 0,
		PasswordNeverExpires: u.flags&flagPasswordNeverExpires != 0, PasswordFixed: u.flags&flagPasswordFixed != 0,
	}
}

func (u *userInfo) store(s Settings) (err error) {
	for field, text := range map[**uint16]string{
		&u.fullName: s.FullName, &u.comment: s.Description, &u.home: s.Home, &u.homeDrive: s.HomeDrive, &u.script: s.LogonScript, &u.profile: s.Profile,
	} {
		if *field, err = windows.UTF16PtrFromString(text); err != nil {
			return err
		}
	}
	for flag, on := range map[uint32]bool{
		flagDisabled: s.Disabled, flagLocked: s.Locked, flagPasswordFixed: s.PasswordFixed, flagPasswordNeverExpires: s.PasswordNeverExpires,
	} {
		if u.flags &^= flag; on {
			u.flags |= flag
		}
	}
	if u.expires = never; !s.Expires.IsZero() {
		u.expires = uint32(s.Expires.Unix())
	}
	if u.passwordExpired = 0; s.PasswordExpired {
		u.passwordExpired = 1
	}
	return nil
}

func (u *userInfo) setPassword(password string) (err error) {
	if password != "" {
		u.password, err = windows.UTF16PtrFromString(password)
	}
	return err
}

func timeUnless(seconds, none uint32) time.Time {
	if seconds == none {
		return time.Time{}
	}
	return time.Unix(int64(seconds), 0)
}

// splitName gives "." as the domain of a local user.
func splitName(account string) (name, domain string) {
	if domain, name, ok := strings.Cut(account, `\`); ok {
		return name, domain
	}
	name, domain, _ = strings.Cut(account, "@")
	return name, cmp.Or(domain, ".")
}

// locate returns the domain controller that has an account, or "" for this host, and the account's name there.
func locate(account string) (server, name string) {
	name, domain := splitName(account)
	if domain == "." || strings.EqualFold(domain, wininfo.ComputerName(windows.ComputerNameNetBIOS)) {
		return "", name
	}
	var controller **uint16 // the first field of DOMAIN_CONTROLLER_INFO
	if wincall.Net("DsGetDcNameW", nil, domain, nil, nil, 0, &controller) != nil {
		return "", account
	}
	defer free(controller)
	return windows.UTF16PtrToString(*controller), name
}

func (netAPI) Users() ([]string, error) {
	const normalAccounts = 2
	return list("NetUserEnum", windows.UTF16PtrToString, nil, 0, normalAccounts)
}

func (netAPI) User(account string) (User, error) {
	const includeIndirect = 1
	server, name := locate(account)
	if name == "" {
		return User{}, ErrNoUser
	}
	var info *userInfo
	if err := wincall.Net("NetUserGetInfo", server, name, 4, &info); err != nil {
		return User{}, err
	}
	defer free(info)
	groups, err := list("NetUserGetLocalGroups", windows.UTF16PtrToString, server, name, 0, includeIndirect)
	if server != "" {
		err = nil // a controller need not tell
	}
	return User{
		Settings: info.settings(), Name: windows.UTF16PtrToString(info.name), SID: info.sid.String(), Groups: groups,
		PasswordChanged: time.Now().Add(-time.Duration(info.passwordAge) * time.Second), LastLogon: timeUnless(info.lastLogon, 0),
		Logons: int(info.logons), FailedLogons: int(info.failedLogons),
	}, err
}

func (netAPI) AddUser(name, password string) (err error) {
	const ordinaryUser = 1
	info := userInfo{privilege: ordinaryUser, flags: flagScript}
	if info.name, err = windows.UTF16PtrFromString(name); err == nil {
		err = info.setPassword(password)
	}
	if err != nil {
		return err
	}
	return wincall.Net("NetUserAdd", nil, 1, &info, nil)
}

func (netAPI) UpdateUser(name, password string, change func(*Settings)) error {
	var stored *userInfo
	if err := wincall.Net("NetUserGetInfo", nil, name, 4, &stored); err != nil {
		return err
	}
	defer free(stored)
	info, settings := *stored, stored.settings()
	change(&settings)
	if err := cmp.Or(info.store(settings), info.setPassword(password)); err != nil {
		return err
	}
	return wincall.Net("NetUserSetInfo", nil, name, 4, &info, nil)
}

func (netAPI) RenameUser(name, newName string) error {
	wide, err := windows.UTF16PtrFromString(newName)
	if err != nil {
		return err
	}
	return wincall.Net("NetUserSetInfo", nil, name, 0, &wide, nil)
}

func (netAPI) DeleteUser(name string) error { return wincall.Net("NetUserDel", nil, name) }

func (netAPI) LogOn(account, password string) error {
	const network, defaultProvider = 3, 0
	name, domain := splitName(account)
	wide, err := windows.UTF16PtrFromString(password)
	if err != nil {
		return err
	}
	var token windows.Token
	if err := wincall.Bool("advapi32.dll", "LogonUserW", name, domain, wide, network, defaultProvider, &token); err != nil {
		return err
	}
	return token.Close()
}
