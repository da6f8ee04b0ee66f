//go:build windows

package winaccount

import (
	"slices"
	"testing"
	"time"
	"unsafe"
)

// The offsets are those that a C compiler gives USER_INFO_4 of lmaccess.h on 64-bit Windows.
func TestUserInfoLayout(t *testing.T) {
	var u userInfo
	got := []uintptr{
		unsafe.Offsetof(u.password), unsafe.Offsetof(u.passwordAge), unsafe.Offsetof(u.privilege), unsafe.Offsetof(u.home),
		unsafe.Offsetof(u.comment), unsafe.Offsetof(u.flags), unsafe.Offsetof(u.script), unsafe.Offsetof(u.fullName),
		unsafe.Offsetof(u.lastLogon), unsafe.Offsetof(u.expires), unsafe.Offsetof(u.failedLogons), unsafe.Offsetof(u.logons),
		unsafe.Offsetof(u.sid), unsafe.Offsetof(u.profile), unsafe.Offsetof(u.homeDrive), unsafe.Offsetof(u.passwordExpired), unsafe.Sizeof(u),
	}
	if want := []uintptr{8, 16, 20, 24, 32, 40, 48, 64, 96, 104, 128, 132, 152, 168, 176, 184, 192}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStoringSettings(t *testing.T) {
	const normalAccount = 0x200
	u := userInfo{flags: normalAccount | flagScript | flagLocked}
	want := Settings{FullName: "Zoë", HomeDrive: "H:", Expires: time.Unix(1900000000, 0), Disabled: true, PasswordNeverExpires: true, PasswordExpired: true}
	if err := u.store(want); err != nil || u.settings() != want || u.flags != 0x10203 || u.password != nil {
		t.Errorf("got %+v with the flags %#x, %v", u.settings(), u.flags, err)
	}
	if err := u.store(Settings{}); err != nil || u.expires != 0xffffffff || u.flags != 0x201 {
		t.Errorf("it expires at %d with the flags %#x, %v", u.expires, u.flags, err)
	}
}

// These are the calls that Wine carries out.
func TestLookups(t *testing.T) {
	users, err := System.Users()
	if err != nil || len(users) == 0 || users[0] == "" {
		t.Errorf("got %q, %v", users, err)
	}
	if _, err := System.User("pinch-nobody"); !IsMissing(err) {
		t.Errorf("an unknown user gives %v", err)
	}
	if got := System.Qualify("S-1-1-0"); got == "S-1-1-0" || got[0] == '\\' {
		t.Errorf("Everyone is %s", got)
	}
}
