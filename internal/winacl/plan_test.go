//go:build windows

package winacl

import (
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"pinch/internal/value"
	"pinch/internal/yaml"
)

func dict(t *testing.T, text string) *value.Dict {
	t.Helper()
	parsed, err := yaml.LoadOrdered(text)
	if err != nil {
		t.Fatal(err)
	}
	d, _ := parsed.(*value.Dict)
	return d
}

func descriptorOf(t *testing.T, sddl string) *windows.SECURITY_DESCRIPTOR {
	t.Helper()
	sd, err := windows.SecurityDescriptorFromString(sddl)
	if err != nil {
		t.Fatal(err)
	}
	return sd
}

// sddlOf has the system read the list that we would hand it.
func sddlOf(t *testing.T, l accessList) string {
	t.Helper()
	acl, err := l.encode()
	if err != nil {
		t.Fatal(err)
	}
	sd, _ := windows.NewSecurityDescriptor()
	if err := sd.SetDACL(acl, true, false); err != nil {
		t.Fatal(err)
	}
	if l.protected {
		_ = sd.SetControl(windows.SE_DACL_PROTECTED, windows.SE_DACL_PROTECTED) // the comparison shows a failure
	}
	return sd.String()
}

// Wine does not keep the ACL of a file, so this checks the lists themselves. BU is S-1-5-32-545, and BG is S-1-5-32-546.
func TestListsThatAreBuilt(t *testing.T) {
	const inherited = "(A;OICIID;FA;;;SY)"
	for _, c := range []struct {
		name, before, grant, deny string
		inherit, reset, file      bool
		after, changes            string
	}{
		{
			name: "denials come first, and the inherited last", before: "D:" + inherited, inherit: true,
			grant: "{S-1-5-32-545: {perms: modify}}", deny: "{S-1-5-32-546: {perms: [delete, write_data], applies_to: files_only}}",
			after: "D:(D;OIIO;0x10002;;;BG)(A;OICI;0x1301bf;;;BU)" + inherited,
			changes: "{deny_perms: {S-1-5-32-546: {permissions: [delete, write_data], applies_to: files_only}}, " +
				"grant_perms: {S-1-5-32-545: {permissions: modify}}}",
		},
		{
			name: "a grant replaces the account's others", before: "D:(A;;FA;;;BU)(A;;FR;;;BU)", inherit: true, file: true,
			grant: "{S-1-5-32-545: {perms: read}}", after: "D:(A;;FR;;;BU)", changes: "{grant_perms: {S-1-5-32-545: {permissions: read}}}",
		},
		{
			name: "the scope alone differs", before: "D:(A;OICI;FR;;;BU)", inherit: true,
			grant: "{S-1-5-32-545: {perms: read, applies_to: this_folder_only}}", after: "D:(A;;FR;;;BU)",
			changes: "{grant_perms: {S-1-5-32-545: {permissions: read, applies_to: this_folder_only}}}",
		},
		{name: "what was inherited stays", before: "D:" + inherited, after: "D:P(A;OICI;FA;;;SY)", changes: "{inheritance: false}"},
		{name: "inheritance comes back", before: "D:P(A;;FA;;;BA)", inherit: true, after: "D:(A;;FA;;;BA)", changes: "{inheritance: true}"},
		{
			name: "a reset leaves only what is listed", before: "D:(D;;FW;;;S-1-5-21-1-2-3-4)(A;OICIID;FA;;;BA)", reset: true,
			grant: "{S-1-5-32-544: {perms: full_control}}", after: "D:P(A;OICI;FA;;;BA)",
			changes: "{inheritance: false, remove_perms: {S-1-5-21-1-2-3-4: {deny: {applies to: This folder only, permissions: " +
				"[Create files / write data, Create folders / append data, Read permissions, Write attributes, Write extended attributes]}}}}",
		},
	} {
		list, err := listOf(descriptorOf(t, c.before))
		if err != nil {
			t.Fatal(err)
		}
		w := Wanted{Grant: dict(t, c.grant), Deny: dict(t, c.deny), Inheritance: &c.inherit, Reset: c.reset}
		rules, err := w.rules(fileTerms(), !c.file)
		if err != nil {
			t.Fatal(err)
		}
		if changes := list.converge(w, rules, fileTerms()); !value.Equal(changes, dict(t, c.changes)) {
			t.Errorf("%s: the changes are %s", c.name, value.Repr(changes))
		}
		if got, want := sddlOf(t, list), descriptorOf(t, c.after).String(); got != want {
			t.Errorf("%s: got %s, want %s", c.name, got, want)
		}
		if again := list.converge(w, rules, fileTerms()); again.Len() > 0 {
			t.Errorf("%s: a second run changes %s", c.name, value.Repr(again))
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for grant, want := range map[string]string{
		"{no-such-user: {perms: read}}":           "Invalid user/group or sid: no-such-user",
		"{S-1-1-0: {perms: [read]}}":              "Invalid permission specified: read",
		"{S-1-1-0: {perms: []}}":                  "Invalid permission specified: []",
		"{S-1-1-0: read}":                         "must be a dictionary with the key 'perms'",
		"{S-1-1-0: {perms: read, applies_to: x}}": "Invalid 'applies_to' for type file",
	} {
		if err := (Wanted{Grant: dict(t, grant)}).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", grant, err)
		}
	}
}
