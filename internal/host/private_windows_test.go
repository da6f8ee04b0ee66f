package host

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

func parseSDDL(t *testing.T, text string) *windows.SECURITY_DESCRIPTOR {
	t.Helper()
	descriptor, err := windows.SecurityDescriptorFromString(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return descriptor
}

// Wine does not keep a file's ACL, so this looks at the descriptor before it is applied.
func TestThePrivateDescriptorAdmitsOnlySystemAndAdministrators(t *testing.T) {
	descriptor := parseSDDL(t, ownedByAdministrators+privateSDDL(""))
	if control, _, _ := descriptor.Control(); control&windows.SE_DACL_PROTECTED == 0 {
		t.Error("the ACL would inherit from ProgramData, which all users can read")
	}
	if owner, _, _ := descriptor.Owner(); !owner.IsWellKnown(windows.WinBuiltinAdministratorsSid) {
		t.Errorf("the owner is %s", owner)
	}
	dacl, _, _ := descriptor.DACL()
	if dacl.AceCount != 2 || !isPrivate(descriptor, "") {
		t.Fatalf("the ACL is %s", descriptor)
	}
	for i := range uint32(dacl.AceCount) {
		var ace *windows.ACCESS_ALLOWED_ACE
		const fileAllAccess = 0x1f01ff
		if windows.GetAce(dacl, i, &ace) != nil || ace.Mask != fileAllAccess || ace.Header.AceFlags != windows.OBJECT_INHERIT_ACE|windows.CONTAINER_INHERIT_ACE {
			t.Errorf("entry %d is %+v", i, ace)
		}
	}
}

func TestWhichFoldersCountAsPrivate(t *testing.T) {
	for text, want := range map[string]bool{
		"O:BAD:P(A;OICI;FA;;;BA)(A;OICI;FA;;;SY)(A;OICI;FA;;;S-1-3-4)": true, // Salt's
		"O:SYD:(D;;FA;;;BU)(A;OICIID;FA;;;SY)":                         true,
		"O:BAD:(A;OICIID;FA;;;SY)(A;OICIID;FR;;;BU)":                   false,
		"O:S-1-5-21-1-2-3-1001D:P(A;OICI;FA;;;SY)":                     false, // an owner can change the ACL
		"O:BA": false, // no ACL admits everybody
	} {
		if got := isPrivate(parseSDDL(t, text), ""); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestTheAccountOfTheServiceIsLetIn(t *testing.T) {
	for account, want := range map[string]string{
		"": "", `.\LocalSystem`: "", `NT AUTHORITY\LocalService`: "S-1-5-19", `NT Authority\NetworkService`: "S-1-5-20", `BUILTIN\Users`: "S-1-5-32-545",
	} {
		if got, err := sidOfServiceAccount(account); got != want || err != nil {
			t.Errorf("%s is %q, %v", account, got, err)
		}
	}
	const service = "S-1-5-21-1-2-3-1001"
	for user, want := range map[string]bool{service: true, "": false, "S-1-5-21-1-2-3-1002": false} {
		if got := isPrivate(parseSDDL(t, ownedByAdministrators+privateSDDL(user)), service); got != want {
			t.Errorf("a folder that admits %q: got %v", user, got)
		}
	}
}

func TestWhoseFilesAnOpenFolderMayHold(t *testing.T) {
	const user = "S-1-5-21-1-2-3-1001"
	for text, want := range map[string]bool{
		"O:BAD:P(A;OICI;FA;;;BA)(A;OICI;FA;;;" + user + ")": true,  // Explorer has let an administrator in
		"O:BAD:(A;OICIID;FA;;;" + user + ")":                false, // from a parent that the user made
		"O:BAD:P(A;OICI;FR;;;" + user + ")":                 false,
		"O:BAD:P(D;OICI;FA;;;" + user + ")":                 false,
		"O:" + user + "D:P(A;OICI;FA;;;" + user + ")":       false,
	} {
		if got := slices.Contains(invited(parseSDDL(t, text)), user); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestClaimingAFolderKeepsItsFilesAndRefusesADrive(t *testing.T) {
	dir := t.TempDir()
	key := filepath.Join(dir, "minion.pem")
	if err := os.WriteFile(key, []byte("key"), 0o400); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(CheckOwner(dir), ClaimDir(dir), ClaimFile(key), ClaimFile(key+".missing")); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(key); string(text) != "key" {
		t.Errorf("got %q, %v", text, err)
	}
	if err := ClaimDir(filepath.VolumeName(dir) + `\`); err == nil || !strings.Contains(err.Error(), "whole drive") {
		t.Errorf("a drive: %v", err)
	}
}

func TestAFileIsSecuredBeforeItHasContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	refusal := errors.New("no ACL")
	err := WriteWith(path, WriteOptions{Secure: func(temp string) error {
		if _, err := os.ReadFile(temp); !errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			t.Errorf("another reader gets %v", err)
		}
		return refusal
	}}, func(io.Writer) error {
		t.Error("content is written without the ACL")
		return nil
	})
	text, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); !errors.Is(err, refusal) || string(text) != "old" || len(entries) != 1 {
		t.Errorf("got %v and %q, among %d files", err, text, len(entries))
	}
}

func TestAWriteReplacesAReadOnlyFileAndOutlastsAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := WriteFile(path, []byte("old"), WriteOptions{Mode: 0o400}); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	err = WriteFile(path, []byte("new"), WriteOptions{Check: func(string) error {
		time.AfterFunc(10*time.Millisecond, func() { reader.Close() })
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(text) != "new" || info.Mode()&0o200 != 0 || len(entries) != 1 {
		t.Errorf("got %q with the mode %s, among %d files", text, info.Mode(), len(entries))
	}
}
