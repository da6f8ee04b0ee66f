//go:build windows && hosts

package modules_test

import (
	"strings"
	"testing"

	"golang.org/x/sys/windows/registry"

	"pinch/internal/module"
	"pinch/internal/value"
)

const testKey = `SOFTWARE\PinchTest`

func minionWithTestKey(t *testing.T) *testMinion {
	m := newMinion(t)
	remove := func() {
		m.call("reg.delete_key_recursive", "HKLM", testKey)
		m.call("reg.delete_key_recursive", "HKLM", testKey, true)
	}
	remove()
	t.Cleanup(remove)
	return m
}

func TestRegistryTypes(t *testing.T) {
	m := minionWithTestKey(t)
	for _, c := range []struct{ kind, given, read string }{
		{"REG_SZ", "héllo 🙂", "héllo 🙂"},
		{"REG_SZ", "5", "'5'"},
		{"REG_SZ", "null", "''"},
		{"REG_SZ", strings.Repeat("x", 3000), strings.Repeat("x", 3000)},
		{"REG_EXPAND_SZ", `'%SystemRoot%\x'`, `'%SystemRoot%\x'`},
		{"REG_MULTI_SZ", "[a, 1]", "[a, '1']"},
		{"REG_MULTI_SZ", "[]", "[]"},
		{"REG_DWORD", "'4294967295'", "4294967295"},
		{"REG_QWORD", "18446744073709551615", "18446744073709551615"},
		{"REG_BINARY", "abc", "!!binary YWJj"},
	} {
		m.returns("true", "reg.set_value", "HKLM", testKey, "v", m.parse(c.given), c.kind)
		m.has(m.call("reg.read_value", "HKLM", testKey, "v"), "{success: true, vtype: "+c.kind+", vdata: "+c.read+"}")
	}
	m.fails("must be an integer that fits in 32 bits", "reg.set_value", "HKLM", testKey, "v", 1<<32, "REG_DWORD")
	m.fails("Invalid vtype: REG_X", "reg.set_value", "HKLM", testKey, "v", 1, "REG_X")
	m.fails("Invalid Hive: HKXX", "reg.set_value", "HKXX", testKey, "v", 1)

	m.call("reg.set_value", "HKLM", testKey, "list", []string{"a", "é"}, "REG_MULTI_SZ")
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, testKey, registry.READ)
	if err != nil {
		t.Fatal(err)
	}
	defer key.Close()
	if got, _, err := key.GetStringsValue("list"); strings.Join(got, ",") != "a,é" {
		t.Errorf("another reader gets %q, %v", got, err)
	}
}

func TestRegistryKeys(t *testing.T) {
	m := minionWithTestKey(t)
	if got := m.call("reg.list_keys", "HKLM", testKey); !value.Equal(got, value.Tuple{value.False, value.Str(`Cannot find key: HKLM\` + testKey)}) {
		t.Errorf("a missing key lists as %s", value.Repr(got))
	}
	m.call("reg.set_value", "HKLM", testKey+`\a\b`, "n", 1, "REG_DWORD")
	m.returns("[a]", "reg.list_keys", "HKLM", testKey)
	m.returns(`[{hive: HKLM, key: 'SOFTWARE\PinchTest\a\b', vname: n, vtype: REG_DWORD, vdata: 1, success: true}]`,
		"reg.list_values", "HKLM", testKey+`\a\b`)
	m.has(m.call("reg.read_value", "HKLM", testKey), "{vname: (Default), vdata: (value not set), vtype: REG_SZ, success: true}")
	m.has(m.call("reg.read_value", "HKLM", testKey, "x"), `{success: false, comment: 'Cannot find x in HKLM\SOFTWARE\PinchTest'}`)
	m.returns("true", "reg.value_exists", "HKLM", testKey+`\a\b`, "N")
	m.returns("true", "reg.delete_value", "HKLM", testKey+`\a\b`, "n")
	m.returns("null", "reg.delete_value", "HKLM", testKey+`\a\b`, "n")
	m.returns("false", "reg.value_exists", "HKLM", testKey+`\a\b`, "n")

	m.returns("false", "reg.key_exists", "HKLM", testKey, true)
	m.call("reg.set_value", "HKLM", testKey, "bits", "32", module.Kw("use_32bit_registry", true))
	m.has(m.call("reg.read_value", "HKLM", `SOFTWARE\WOW6432Node\PinchTest`, "bits"), "{vdata: '32'}")
	m.returns("false", "reg.value_exists", "HKLM", testKey, "bits")

	m.returns(`{Failed: [], Deleted: ['HKLM\SOFTWARE\PinchTest\a\b', 'HKLM\SOFTWARE\PinchTest\a', 'HKLM\SOFTWARE\PinchTest']}`,
		"reg.delete_key_recursive", "HKLM", testKey)
	m.returns("true", "reg.key_exists", "HKLM", testKey, true)

	m.serve("a.reg", "REGEDIT4\r\n\r\n[HKEY_LOCAL_MACHINE\\SOFTWARE\\PinchTest]\r\n\"from\"=\"file\"\r\n")
	m.returns("true", "reg.import_file", "salt://a.reg")
	m.has(m.call("reg.read_value", "HKLM", testKey, "from"), "{vdata: file}")
}

func TestRegistryStates(t *testing.T) {
	m := minionWithTestKey(t)
	const name = `name: 'HKLM\SOFTWARE\PinchTest', `
	const addition = `{Key: 'HKLM\SOFTWARE\PinchTest', Entry: v, Value: 7, Owner: null, Perms: {Grant: null, Deny: null}, Inheritance: true}`
	const present = name + "vname: v, vdata: 7, vtype: REG_DWORD"
	m.has(m.state("reg.present", "{test: true, "+present+"}"), "{result: null, changes: {reg: {Will add: "+addition+"}}}")
	m.has(m.state("reg.present", "{win_perms: {S-1-1-0: {perms: all}}, "+present+"}"), "{result: false, changes: {}}")
	m.returns("false", "reg.key_exists", "HKLM", testKey)
	m.has(m.state("reg.present", "{"+present+"}"),
		`{result: true, comment: 'Added v to HKLM\SOFTWARE\PinchTest', changes: {reg: {Added: `+addition+"}}}")
	m.has(m.state("reg.present", "{"+present+"}"), `{result: true, comment: 'v in HKLM\SOFTWARE\PinchTest is already present', changes: {}}`)
	m.has(m.state("reg.present", "{use_32bit_registry: true, "+present+"}"), "{result: true, changes: {reg: {Added: "+addition+"}}}")

	// Wine keeps the access list of a key, though not that of a file.
	const perms = present + ", win_deny_perms: {S-1-5-32-546: {perms: [set_value], applies_to: this_key_only}}"
	const denied = "{deny_perms: {S-1-5-32-546: {permissions: [set_value], applies_to: this_key_only}}}"
	m.has(m.state("reg.present", "{test: true, "+perms+"}"), "{result: null, changes: "+denied+"}")
	m.has(m.state("reg.present", "{"+perms+"}"), "{result: true, changes: "+denied+"}")
	m.has(m.state("reg.present", "{"+perms+"}"), "{result: true, changes: {}}")
	const readOnly = `{name: 'HKLM\SOFTWARE\PinchTest\closed', vname: v, vdata: x, win_deny_perms: {S-1-1-0: {perms: [set_value]}}}`
	m.converges("reg.present", readOnly)
	m.returns("false", "reg.set_value", "HKLM", testKey+`\closed`, "v", "y")

	m.has(m.state("reg.absent", "{"+name+"vname: v}"), `{result: true, changes: {reg: {Removed: {Key: 'HKLM\SOFTWARE\PinchTest', Entry: v}}}}`)
	m.has(m.state("reg.absent", "{"+name+"vname: v}"), "{result: true, changes: {}}")
	m.has(m.state("reg.key_absent", "{"+name+"test: true}"), "{result: null}")
	m.has(m.state("reg.key_absent", "{"+name+"}"), `{result: true, comment: 'Removed HKLM\SOFTWARE\PinchTest'}`)
	m.has(m.state("reg.key_absent", "{"+name+"}"), `{result: true, comment: 'HKLM\SOFTWARE\PinchTest is already absent'}`)
	m.has(m.state("reg.key_absent", `{name: 'HKLM\SOFTWARE\', test: true}`), "{result: false}")
}
