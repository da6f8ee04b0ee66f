//go:build windows

package winaccount

import (
	"errors"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/wincall"
	"pinch/internal/wininfo"
)

const profilesKey = wininfo.VersionKey + `\ProfileList\`

// ProfileFolder returns where the user with a SID has a profile, or "" before the first logon.
func ProfileFolder(sid string) string { return wininfo.Text(profilesKey+sid, "ProfileImagePath") }

// DeleteProfile removes the profile of the user with a SID, if there is one.
func DeleteProfile(sid string) error {
	if ProfileFolder(sid) == "" {
		return nil
	}
	if err := wincall.Bool("userenv.dll", "DeleteProfileW", sid, nil, nil); !errors.Is(err, windows.ERROR_FILE_NOT_FOUND) {
		return err
	}
	return nil
}

// Session is a desktop or remote desktop that someone has logged on to.
type Session struct {
	ID           uint32
	User, Domain string
}

// Sessions lists the sessions that have a user.
func Sessions() ([]Session, error) {
	const userName, domainName = 5, 7
	var first *windows.WTS_SESSION_INFO
	var count uint32
	if err := windows.WTSEnumerateSessions(0, 0, 1, &first, &count); err != nil {
		return nil, err
	}
	defer windows.WTSFreeMemory(uintptr(unsafe.Pointer(first)))
	var sessions []Session
	for _, info := range unsafe.Slice(first, count) {
		if user := sessionText(info.SessionID, userName); user != "" {
			sessions = append(sessions, Session{info.SessionID, user, sessionText(info.SessionID, domainName)})
		}
	}
	return sessions, nil
}

func sessionText(id uint32, class int) string {
	var text *uint16
	if wincall.Bool("wtsapi32.dll", "WTSQuerySessionInformationW", nil, id, class, &text, new(uint32)) != nil {
		return ""
	}
	defer windows.WTSFreeMemory(uintptr(unsafe.Pointer(text)))
	return windows.UTF16PtrToString(text)
}

// IsOf reports whether the session is that of a local user, and not of a domain's user with the same name.
func (s Session) IsOf(name string) bool {
	return strings.EqualFold(s.User, name) && Among(s.Domain, []string{"", wininfo.ComputerName(windows.ComputerNameNetBIOS)})
}

// LogOff ends the session, and waits for that.
func (s Session) LogOff() error {
	return wincall.Bool("wtsapi32.dll", "WTSLogoffSession", nil, s.ID, 1)
}
