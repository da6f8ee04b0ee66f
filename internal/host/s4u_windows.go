package host

import (
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// s4uLogon is both MSV1_0_S4U_LOGON and KERB_S4U_LOGON, followed by the text that it points to, which must be in the
// same buffer.
type s4uLogon struct {
	messageType, flags uint32
	user, domain       windows.NTUnicodeString
	text               [2][257]uint16
}

func newS4ULogon(user, domain string) (*s4uLogon, error) {
	request := &s4uLogon{messageType: 12} // MsV1_0S4ULogon and KerbS4ULogon
	for i, field := range []*windows.NTUnicodeString{&request.user, &request.domain} {
		name := []string{user, domain}[i]
		wide, err := windows.UTF16FromString(name)
		if err != nil || len(wide) > len(request.text[i]) {
			return nil, fmt.Errorf("%q is not a valid name", name)
		}
		size := uint16(2 * (copy(request.text[i][:], wide) - 1))
		*field = windows.NTUnicodeString{Length: size, MaximumLength: size, Buffer: &request.text[i][0]}
	}
	return request, nil
}

// callLSA calls a function of secur32.dll that returns an NTSTATUS.
//
//go:uintptrescapes
func callLSA(name string, args ...uintptr) error {
	status, _, _ := windows.NewLazySystemDLL("secur32.dll").NewProc(name).Call(args...)
	if code := windows.NTStatus(uint32(status)); code != 0 {
		return code.Errno()
	}
	return nil
}

// logOnWithoutPassword uses "service for user", by which the system vouches for a local or a domain account.
func logOnWithoutPassword(user, domain string) (windows.Token, error) {
	request, err := newS4ULogon(user, domain)
	if err != nil {
		return 0, err
	}
	origin, _ := windows.NewNTString("pinch")
	packageName, _ := windows.NewNTString("Kerberos")
	if computer, _ := windows.ComputerName(); strings.EqualFold(domain, computer) {
		packageName, _ = windows.NewNTString("MICROSOFT_AUTHENTICATION_PACKAGE_V1_0")
	}
	var (
		lsa                  uintptr
		mode, packageID      uint32
		profile              uintptr
		profileSize, details uint32
		session              windows.LUID
		token, primary       windows.Token
		quotas               [6]uint64 // QUOTA_LIMITS
	)
	source := struct { // TOKEN_SOURCE
		name [8]byte
		id   windows.LUID
	}{name: [8]byte{'p', 'i', 'n', 'c', 'h'}}

	if err := callLSA("LsaRegisterLogonProcess", uintptr(unsafe.Pointer(origin)), uintptr(unsafe.Pointer(&lsa)), uintptr(unsafe.Pointer(&mode))); err != nil {
		return 0, err
	}
	defer callLSA("LsaDeregisterLogonProcess", lsa) //nolint:errcheck // the logon stands without it
	if err := callLSA("LsaLookupAuthenticationPackage", lsa, uintptr(unsafe.Pointer(packageName)), uintptr(unsafe.Pointer(&packageID))); err != nil {
		return 0, err
	}
	err = callLSA("LsaLogonUser", lsa, uintptr(unsafe.Pointer(origin)), networkLogon, uintptr(packageID),
		uintptr(unsafe.Pointer(request)), unsafe.Sizeof(*request), 0, uintptr(unsafe.Pointer(&source)),
		uintptr(unsafe.Pointer(&profile)), uintptr(unsafe.Pointer(&profileSize)), uintptr(unsafe.Pointer(&session)),
		uintptr(unsafe.Pointer(&token)), uintptr(unsafe.Pointer(&quotas)), uintptr(unsafe.Pointer(&details)))
	if err != nil {
		return 0, err
	}
	_ = callLSA("LsaFreeReturnBuffer", profile)
	defer token.Close()
	// A network logon gives a token for impersonation, and a process needs a primary one.
	err = windows.DuplicateTokenEx(token, windows.TOKEN_ALL_ACCESS, nil, windows.SecurityImpersonation, windows.TokenPrimary, &primary)
	return primary, err
}
