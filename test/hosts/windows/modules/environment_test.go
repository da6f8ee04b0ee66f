//go:build windows && hosts

package modules_test

import (
	"os"
	"testing"

	"pinch/internal/module"
	"pinch/internal/value"
)

const machineEnvironment = `SYSTEM\CurrentControlSet\Control\Session Manager\Environment`

func TestMachinePath(t *testing.T) {
	m := newMinion(t)
	t.Setenv("PATH", os.Getenv("PATH"))
	original := m.call("reg.read_value", "HKLM", machineEnvironment, "PATH").(*value.Dict).Get("vdata")
	defer func() { m.call("reg.set_value", "HKLM", machineEnvironment, "PATH", original, "REG_EXPAND_SZ") }()
	m.call("reg.set_value", "HKLM", machineEnvironment, "PATH", `%SystemRoot%\;C:\b;`, "REG_EXPAND_SZ")

	m.returns(`['%SystemRoot%', 'C:\b']`, "win_path.get_path")
	m.returns("true", "win_path.exists", "c:/B/")
	m.has(m.state("win_path.exists", `{name: 'C:\new', test: true}`), `{result: null, comment: 'C:\new would be added to the PATH.'}`)
	m.has(m.state("win_path.exists", `{name: 'C:/new/'}`), `{comment: 'Added C:\new to the PATH.', changes: {index: {old: null, new: 2}}}`)
	m.has(m.state("win_path.exists", `{name: 'C:\NEW', index: -1}`), `{comment: 'C:\NEW already exists in the PATH at index -1.', changes: {}}`)
	m.has(m.state("win_path.exists", `{name: 'C:\new', index: -2}`), `{comment: 'Moved C:\new from index -1 to -2.', result: true}`)
	m.has(m.state("win_path.exists", `{name: 'C:\b', index: 9}`), "{result: true, changes: {}}")
	m.returns("true", "win_path.add", `C:\first`, 0)
	m.has(m.state("win_path.absent", `{name: 'c:\B'}`), `{result: true, changes: {removed: 'c:\B'}}`)
	m.has(m.call("reg.read_value", "HKLM", machineEnvironment, "PATH"), `{vtype: REG_EXPAND_SZ, vdata: 'C:\first;%SystemRoot%\;C:\new'}`)

	m.fails("cannot have a semicolon", "win_path.add", `C:\x;C:\y`)
	m.call("reg.set_value", "HKLM", machineEnvironment, "PATH", `C:\twice;C:\b;C:\twice`, "REG_EXPAND_SZ")
	m.has(m.state("win_path.exists", `{name: 'C:\twice', index: 2}`),
		`{result: false, comment: 'Failed to move C:\twice from index 0 to 2.', changes: {index: {old: 0, new: 1}}}`)
}

func TestPermanentVariables(t *testing.T) {
	m := newMinion(t)
	t.Setenv("PINCH_TEST_VARIABLE", "one")
	const set = "{name: PINCH_TEST_VARIABLE, value: one, permanent: HKLM}"
	m.has(m.state("environ.setenv", set), "{changes: {PINCH_TEST_VARIABLE: one}}")
	m.has(m.call("reg.read_value", "HKLM", machineEnvironment, "PINCH_TEST_VARIABLE"), "{vdata: one, vtype: REG_SZ}")
	m.has(m.state("environ.setenv", set), "{changes: {}}")
	m.has(m.state("environ.setenv", "{name: PINCH_TEST_VARIABLE, value: false, false_unsets: true, permanent: HKLM}"), "{result: true}")
	m.returns("false", "reg.value_exists", "HKLM", machineEnvironment, "PINCH_TEST_VARIABLE")

	m.returns("two", "environ.setval", "PINCH_TEST_VARIABLE", "two", module.Kw("permanent", true))
	m.returns("true", "reg.delete_value", "HKCU", "Environment", "PINCH_TEST_VARIABLE")
}
