package host

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Logon is a user's session, with the profile loaded, in which commands can run.
type Logon struct {
	token   windows.Token // zero for the user of this process
	profile windows.Handle
}

// The types of logon.
const (
	interactiveLogon = 2
	networkLogon     = 3
	batchLogon       = 4
	serviceLogon     = 5
)

// LogOn starts a session for a user, given as name, DOMAIN\name or name@domain. For any user but its own, this process
// must run as SYSTEM. A session without a password cannot reach other hosts in the user's name.
func LogOn(user, password string) (*Logon, error) {
	sid, _, _, err := windows.LookupSID("", strings.TrimPrefix(user, `.\`))
	if err != nil {
		return nil, fmt.Errorf("User '%s' is not available", user)
	}
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	switch {
	case err != nil:
		return nil, err
	case self.User.Sid.Equals(sid) && (password == "" || !self.User.Sid.IsWellKnown(windows.WinLocalSystemSid)):
		return &Logon{}, nil
	case !self.User.Sid.IsWellKnown(windows.WinLocalSystemSid):
		return nil, fmt.Errorf("Only SYSTEM can run a command as '%s': send the job to the salt-minion service", user)
	}
	l := &Logon{}
	err = WithPrivileges([]string{"SeTcbPrivilege", "SeBackupPrivilege", "SeRestorePrivilege"}, func() error { return l.open(sid, password) })
	if err != nil {
		l.Close()
		return nil, fmt.Errorf("Unable to log on as '%s': %w", user, err)
	}
	return l, nil
}

func (l *Logon) open(sid *windows.SID, password string) error {
	name, domain, _, err := sid.LookupAccount("")
	switch {
	case err != nil:
	case sid.IsWellKnown(windows.WinLocalSystemSid):
		return nil
	case sid.IsWellKnown(windows.WinLocalServiceSid):
		l.token, err = logOnUser("LocalService", "NT AUTHORITY", "", serviceLogon)
	case sid.IsWellKnown(windows.WinNetworkServiceSid):
		l.token, err = logOnUser("NetworkService", "NT AUTHORITY", "", serviceLogon)
	case password == "":
		l.token, err = logOnWithoutPassword(name, domain)
	default:
		if l.token, err = logOnUser(name, domain, password, interactiveLogon); errors.Is(err, windows.ERROR_LOGON_TYPE_NOT_GRANTED) {
			l.token, err = logOnUser(name, domain, password, batchLogon)
		}
	}
	if err != nil {
		return err
	}
	// An administrator's logon is a limited one, to which the full one is linked.
	if full, err := l.token.GetLinkedToken(); err == nil {
		if full.IsElevated() {
			l.token, full = full, l.token
		}
		_ = full.Close()
	}
	return errors.Join(admitToDesktop(sid), l.loadProfile(name))
}

func logOnUser(name, domain, password string, kind uintptr) (token windows.Token, err error) {
	secret, err := windows.UTF16PtrFromString(password)
	if err != nil {
		return 0, err
	}
	ok, _, err := windows.NewLazySystemDLL("advapi32.dll").NewProc("LogonUserW").Call(
		uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(name))), uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(domain))),
		uintptr(unsafe.Pointer(secret)), kind, 0, uintptr(unsafe.Pointer(&token)))
	if uint32(ok) == 0 {
		return 0, err
	}
	return token, nil
}

// profileInfo is PROFILEINFOW.
type profileInfo struct {
	size, flags uint32
	userName    *uint16
	_           [4]*uint16 // the paths and the server of a roaming profile
	profile     windows.Handle
}

func userenv(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("userenv.dll").NewProc(name)
}

func (l *Logon) loadProfile(name string) error {
	const noUI = 1 // PI_NOUI
	info := profileInfo{flags: noUI, userName: windows.StringToUTF16Ptr(name)}
	info.size = uint32(unsafe.Sizeof(info))
	if ok, _, err := userenv("LoadUserProfileW").Call(uintptr(l.token), uintptr(unsafe.Pointer(&info))); uint32(ok) == 0 {
		return fmt.Errorf("loading the profile: %w", err)
	}
	l.profile = info.profile
	return nil
}

// admitToDesktop lets a user's programs use our window station and desktop, without which most do not start.
// They get no right to set hooks there.
func admitToDesktop(sid *windows.SID) error {
	const (
		stationRights = windows.READ_CONTROL | 0x166 // attributes, clipboard, atoms, exit, enumeration
		desktopRights = windows.READ_CONTROL | 0xc7  // objects, windows, menus, enumeration
	)
	user32 := windows.NewLazySystemDLL("user32.dll")
	station, _, _ := user32.NewProc("GetProcessWindowStation").Call()
	desktop, _, _ := user32.NewProc("GetThreadDesktop").Call(uintptr(windows.GetCurrentThreadId()))
	if err := errors.Join(admit(windows.Handle(station), sid, stationRights), admit(windows.Handle(desktop), sid, desktopRights)); err != nil {
		return fmt.Errorf("sharing the desktop: %w", err)
	}
	return nil
}

func admit(object windows.Handle, sid *windows.SID, rights windows.ACCESS_MASK) error {
	descriptor, err := windows.GetSecurityInfo(object, windows.SE_WINDOW_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	acl, _, _ := descriptor.DACL()
	if acl == nil {
		return nil // it is open to all
	}
	var pinned runtime.Pinner // the trustee holds the SID as a mere number
	pinned.Pin(sid)
	defer pinned.Unpin()
	trustee := windows.TRUSTEE{TrusteeForm: windows.TRUSTEE_IS_SID, TrusteeValue: windows.TrusteeValueFromSID(sid)}
	acl, err = windows.ACLFromEntries([]windows.EXPLICIT_ACCESS{{AccessPermissions: rights, AccessMode: windows.GRANT_ACCESS, Trustee: trustee}}, acl)
	if err != nil {
		return err
	}
	return windows.SetSecurityInfo(object, windows.SE_WINDOW_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, acl, nil)
}

// Environ returns the user's variables.
func (l *Logon) Environ() ([]string, error) {
	if l.token == 0 {
		return os.Environ(), nil
	}
	return l.token.Environ(false)
}

// KeepProfile has Close leave the profile loaded, for a command that goes on running.
func (l *Logon) KeepProfile() { l.profile = 0 }

// Close ends the session.
func (l *Logon) Close() {
	if l.profile != 0 {
		_, _, _ = userenv("UnloadUserProfile").Call(uintptr(l.token), uintptr(l.profile))
	}
	if l.token != 0 {
		_ = l.token.Close()
	}
}
