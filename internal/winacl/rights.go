//go:build windows

package winacl

import (
	"fmt"
	"slices"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/value"
)

// term is a mask or a set of flags, with its name in a state and its label in a return.
type term struct {
	name, label string
	bits        uint32
}

// vocabulary holds the terms for one kind of object. The first scope is the default.
type vocabulary struct {
	kind                    string
	basic, advanced, scopes []term
}

const (
	toFiles    = windows.OBJECT_INHERIT_ACE
	toFolders  = windows.CONTAINER_INHERIT_ACE
	notToThis  = windows.INHERIT_ONLY_ACE
	scopeFlags = toFiles | toFolders | notToThis
)

func fileTerms() vocabulary {
	return vocabulary{
		kind: "file",
		basic: []term{
			{"full_control", "Full control", 0x1f01ff},
			{"modify", "Modify", 0x1301bf},
			{"", "Read & execute with write", 0x1201bf},
			{"read_execute", "Read & execute", 0x1200a9},
			{"read", "Read", 0x120089},
			{"write", "Write", 0x100116},
		},
		advanced: []term{
			{"list_folder", "List folder / read data", 0x1},
			{"read_data", "", 0x1},
			{"create_files", "Create files / write data", 0x2},
			{"write_data", "", 0x2},
			{"create_folders", "Create folders / append data", 0x4},
			{"append_data", "", 0x4},
			{"read_ea", "Read extended attributes", 0x8},
			{"write_ea", "Write extended attributes", 0x10},
			{"traverse_folder", "Traverse folder / execute file", 0x20},
			{"execute_file", "", 0x20},
			{"delete_subfolders_files", "Delete subfolders and files", 0x40},
			{"read_attributes", "Read attributes", 0x80},
			{"write_attributes", "Write attributes", 0x100},
			{"delete", "Delete", windows.DELETE},
			{"read_permissions", "Read permissions", windows.READ_CONTROL},
			{"change_permissions", "Change permissions", windows.WRITE_DAC},
			{"take_ownership", "Take ownership", windows.WRITE_OWNER},
		},
		scopes: []term{
			{"this_folder_subfolders_files", "This folder, subfolders and files", toFiles | toFolders},
			{"this_folder_only", "This folder only", 0},
			{"this_folder_files", "This folder and files", toFiles},
			{"this_folder_subfolders", "This folder and subfolders", toFolders},
			{"files_only", "Files only", toFiles | notToThis},
			{"subfolders_only", "Subfolders only", toFolders | notToThis},
			{"subfolders_files", "Subfolders and files only", toFiles | toFolders | notToThis},
		},
	}
}

func registryTerms() vocabulary {
	return vocabulary{
		kind: "registry",
		basic: []term{
			{"full_control", "Full Control", windows.KEY_ALL_ACCESS},
			{"read", "Read", windows.KEY_READ},
			{"write", "Write", windows.KEY_WRITE},
			{"", "Full Control", windows.GENERIC_ALL},
			{"", "Execute", windows.GENERIC_EXECUTE},
			{"", "Write", windows.GENERIC_WRITE},
			{"", "Read", windows.GENERIC_READ},
		},
		advanced: []term{
			{"query_value", "Query Value", windows.KEY_QUERY_VALUE},
			{"set_value", "Set Value", windows.KEY_SET_VALUE},
			{"create_subkey", "Create Subkey", windows.KEY_CREATE_SUB_KEY},
			{"enum_subkeys", "Enumerate Subkeys", windows.KEY_ENUMERATE_SUB_KEYS},
			{"notify", "Notify", windows.KEY_NOTIFY},
			{"create_link", "Create Link", windows.KEY_CREATE_LINK},
			{"delete", "Delete", windows.DELETE},
			{"read_control", "Read Control", windows.READ_CONTROL},
			{"write_dac", "Write DAC", windows.WRITE_DAC},
			{"write_owner", "Write Owner", windows.WRITE_OWNER},
		},
		scopes: []term{
			{"this_key_subkeys", "This key and subkeys", toFolders},
			{"this_key_only", "This key only", 0},
			{"subkeys_only", "Subkeys only", toFolders | notToThis},
		},
	}
}

func bitsOf(terms []term, name string) (uint32, bool) {
	for _, t := range terms {
		if t.name == name && name != "" {
			return t.bits, true
		}
	}
	return 0, false
}

func labelOf(terms []term, bits uint32) (string, bool) {
	for _, t := range terms {
		if t.bits == bits {
			return t.label, true
		}
	}
	return "", false
}

// mask reads one basic right, or a list of advanced ones.
func (v vocabulary) mask(perms value.Value) (uint32, error) {
	terms := v.basic
	if _, isList := value.Items(perms); isList {
		terms = v.advanced
	}
	var mask uint32
	for _, name := range value.Strings(perms) {
		bits, ok := bitsOf(terms, name)
		if !ok {
			return 0, module.Errorf("Invalid permission specified: %s", name)
		}
		mask |= bits
	}
	if mask == 0 {
		return 0, module.Errorf("Invalid permission specified: %s", value.String(value.OrNone(perms)))
	}
	return mask, nil
}

// describe words an entry as Salt lists it.
func (v vocabulary) describe(e entry) *value.Dict {
	scope, ok := labelOf(v.scopes, uint32(e.flags&scopeFlags))
	if !ok {
		scope = "Unknown propagation"
	}
	if label, ok := labelOf(v.basic, e.mask); ok {
		return value.DictOf("applies to", scope, "permissions", label)
	}
	var labels []string
	for _, t := range v.advanced {
		if t.label != "" && e.mask&t.bits != 0 {
			labels = append(labels, t.label)
		}
	}
	if slices.Sort(labels); labels == nil {
		labels = []string{fmt.Sprintf("Undefined Permission: %d", e.mask)}
	}
	return value.DictOf("applies to", scope, "permissions", labels)
}
