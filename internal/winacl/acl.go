//go:build windows

// Package winacl reads and changes the owner and access list of a file or registry key, in the terms of Salt's
// win_owner and win_perms.
package winacl

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	grant = windows.ACCESS_ALLOWED_ACE_TYPE
	deny  = windows.ACCESS_DENIED_ACE_TYPE

	aclHeaderSize = 8
	aceHeaderSize = 8 // with the mask
)

// entry is an ACE.
type entry struct {
	kind, flags byte
	mask        uint32
	// rest is the SID of a plain grant or denial. Other kinds have more, which is kept as it is.
	rest string
}

func (e entry) inherited() bool { return e.flags&windows.INHERITED_ACE != 0 }

func (e entry) plain() bool { return e.kind == grant || e.kind == deny }

func (e entry) sid() *windows.SID { return (*windows.SID)(unsafe.Pointer(&[]byte(e.rest)[0])) }

func sidBytes(sid *windows.SID) string {
	return string(unsafe.Slice((*byte)(unsafe.Pointer(sid)), sid.Len()))
}

// accessList is a DACL.
type accessList struct {
	entries []entry
	// protected keeps out what the parent hands down.
	protected bool
}

func decodeEntries(acl *windows.ACL) ([]entry, error) {
	var entries []entry
	for i := range uint32(acl.AceCount) {
		var ace *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(acl, i, &ace); err != nil {
			return nil, err
		}
		raw := unsafe.Slice((*byte)(unsafe.Pointer(ace)), ace.Header.AceSize)
		e := entry{ace.Header.AceType, ace.Header.AceFlags, uint32(ace.Mask), string(raw[aceHeaderSize:])}
		if e.plain() {
			e.rest = sidBytes(e.sid()) // without any padding
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// encode puts the entries in the order that Windows expects: own denials, own grants, and then the inherited as they came.
func (l accessList) encode() (*windows.ACL, error) {
	entries := slices.Clone(l.entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return a.rank() - b.rank() })
	raw := make([]byte, aclHeaderSize)
	raw[0] = 2 // ACL_REVISION
	for _, e := range entries {
		if !e.plain() {
			raw[0] = 4 // ACL_REVISION_DS
		}
		raw = binary.LittleEndian.AppendUint16(append(raw, e.kind, e.flags), uint16(aceHeaderSize+len(e.rest)))
		raw = append(binary.LittleEndian.AppendUint32(raw, e.mask), e.rest...)
	}
	if len(raw) > math.MaxUint16 {
		return nil, errors.New("the access list is too long")
	}
	binary.LittleEndian.PutUint16(raw[2:], uint16(len(raw)))
	binary.LittleEndian.PutUint16(raw[4:], uint16(len(entries)))
	return (*windows.ACL)(unsafe.Pointer(&raw[0])), nil
}

func (e entry) rank() int {
	const denyObject, denyCallback, denyCallbackObject = 6, 10, 12
	switch {
	case e.inherited():
		return 2
	case e.kind == deny || e.kind == denyObject || e.kind == denyCallback || e.kind == denyCallbackObject:
		return 0
	}
	return 1
}

// setInheritance keeps what was inherited as the object's own when it turns inheritance off, so nobody is locked out.
func (l *accessList) setInheritance(on bool) {
	l.protected = !on
	for i := range l.entries {
		if l.protected {
			l.entries[i].flags &^= windows.INHERITED_ACE
		}
	}
}

// rivals reports whether e is the object's own entry of the same kind for the same account as other.
func (e entry) rivals(other entry) bool {
	return !e.inherited() && e.kind == other.kind && e.rest == other.rest
}

// put replaces the rivals of e.
func (l *accessList) put(e entry) {
	l.entries = append(slices.DeleteFunc(l.entries, func(old entry) bool { return old.rivals(e) }), e)
}
