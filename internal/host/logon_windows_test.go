package host

import (
	"testing"
	"unsafe"
)

// Wine's logon functions are stubs, so these check what we hand them. The sizes are those of ntsecapi.h and profinfo.h.
func TestLogonStructuresHaveTheLayoutOfWindows(t *testing.T) {
	request, err := newS4ULogon("bob", "CORP")
	if err != nil {
		t.Fatal(err)
	}
	if unsafe.Offsetof(request.user) != 8 || unsafe.Offsetof(request.domain) != 24 || unsafe.Sizeof(profileInfo{}) != 56 {
		t.Error("a structure has the wrong layout")
	}
	if request.user.String() != "bob" || request.user.Length != 6 || request.domain.String() != "CORP" {
		t.Errorf("the request is for %s in %s", &request.user, &request.domain)
	}
	if at := uintptr(unsafe.Pointer(request.domain.Buffer)) - uintptr(unsafe.Pointer(request)); at >= unsafe.Sizeof(*request) {
		t.Error("the text is outside the request")
	}
}
