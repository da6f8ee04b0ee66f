//go:build windows && hosts

package modules_test

import (
	"testing"

	"pinch/internal/module"
	"pinch/internal/value"
)

func minionWithAccounts(t *testing.T) *testMinion {
	useAccounts(t)
	m := newMinion(t)
	t.Cleanup(func() {
		for _, name := range []string{"PinchAnn", "PinchBob"} {
			m.state("user.absent", "{purge: true, name: "+name+"}")
			m.state("group.absent", "{name: "+name+"s}")
		}
	})
	return m
}

func TestUserModule(t *testing.T) {
	m := minionWithAccounts(t)
	m.returns("true", "group.add", "PinchAnns")
	m.returns("false", "group.add", "pinchanns")
	m.returns("true", "user.add", "PinchAnn", "Fir5t & l@st", "Ann Émile", module.Kw("groups", "PinchAnns", "home", `C:\ann`))
	m.fails("Failed to create user PinchAnn", "user.add", "PinchAnn", "Fir5t & l@st")
	m.returns("true", "user.update", "PinchAnn", module.Kw("account_disabled", true, "expiration_date", "2099-12-31", "password_never_expires", true))
	m.has(m.call("user.info", "pinchann"), `{name: PinchAnn, fullname: Ann Émile, home: 'C:\ann', profile: null, groups: [PinchAnns], gid: '',
  active: false, account_disabled: true, password_never_expires: true, expiration_date: '2099-12-31 00:00:00', last_logon: Never}`)
	m.fails("Invalid Date/Time Format: soon", "shadow.set_expire", "PinchAnn", "soon")
	m.returns("true", "shadow.set_expire", "PinchAnn", "Never")
	m.has(m.call("shadow.info", "PinchAnn"), "{passwd: Unavailable, expire: Never}")

	m.returns("true", "shadow.set_password", "PinchAnn", "Sec0nd \"try\"!")
	m.returns("false", "shadow.verify_password", "PinchAnn", "Fir5t & l@st")
	m.returns("true", "shadow.verify_password", "PinchAnn", "Sec0nd \"try\"!")
	m.returns("false", "user.chgroups", "PinchAnn", "PinchBobs", false)
	m.returns("[PinchAnns]", "user.list_groups", "PinchAnn")
	m.returns("true", "user.removegroup", "PinchAnn", "pinchanns")
	m.returns("true", "user.rename", "PinchAnn", "PinchBob")
	m.returns("{}", "user.info", "PinchAnn")
	m.returns("[]", "user.list_groups", "PinchBob")
	m.returns("false", "user.setpassword", "PinchAnn", "x")
	m.fails("Failed to delete user PinchAnn", "user.delete", "PinchAnn")
	if !value.Contains(value.Listify(m.call("user.list_users")), value.Str("PinchBob")) {
		t.Error("the user is not listed")
	}
}

func TestUserStates(t *testing.T) {
	m := minionWithAccounts(t)
	const ann = "name: PinchAnn, password: Fir5t & l@st, groups: [pinchanns], optional_groups: [PinchBobs], win_description: d, expire: '2099-01-02'"
	m.has(m.state("user.present", "{"+ann+"}"), "{result: false, comment: 'The following group(s) are not present: pinchanns'}")
	m.has(m.state("user.present", "{test: true, "+ann+"}"), "{result: null, comment: 'User PinchAnn set to be added (pending groups: pinchanns)'}")
	m.call("group.add", "PinchAnns")
	created := m.state("user.present", "{"+ann+"}")
	m.has(created, "{result: true, comment: New user PinchAnn created}")
	m.has(created.Get("changes"), "{passwd: XXX-REDACTED-XXX, groups: [PinchAnns], description: d, expiration_date: '2099-01-02 00:00:00'}")
	m.has(m.state("user.present", "{"+ann+"}"), "{result: true, changes: {}, comment: User PinchAnn is present and up to date}")

	m.call("group.add", "PinchBobs")
	const other = "name: PinchAnn, password: Sec0nd try!, groups: [PinchBobs], fullname: 'Doe, Ann', win_homedrive: 'H:'"
	m.has(m.state("user.present", "{test: true, "+other+"}"), `{result: null, comment: "The following user attributes are set to be changed:\n`+
		`groups: ['PinchBobs']\npasswd: XXX-REDACTED-XXX\nfullname: Doe, Ann\nwin_homedrive: H:\n"}`)
	m.has(m.state("user.present", "{"+other+"}"),
		"{result: true, comment: Updated user PinchAnn, changes: {passwd: XXX-REDACTED-XXX, groups: [PinchBobs], fullname: 'Doe, Ann', homedrive: 'H:'}}")
	m.has(m.state("user.present", "{name: PinchAnn, groups: [PinchAnns], remove_groups: false, password: x, enforce_password: false}"),
		"{result: true, changes: {groups: [PinchAnns, PinchBobs]}}")
	m.has(m.state("user.present", "{name: PinchAnn, password: x, hash_password: true}"), "{result: false}")
	m.has(m.state("user.absent", "{name: PinchAnn}"), "{result: true, changes: {PinchAnn: removed}}")
	m.has(m.state("user.absent", "{name: PinchAnn}"), "{result: true, changes: {}}")
}

func TestGroupStates(t *testing.T) {
	m := minionWithAccounts(t)
	m.call("user.add", "PinchAnn", "Fir5t & l@st")
	m.call("user.add", "PinchBob", "Fir5t & l@st")
	ann, bob := hostPrefix()+"PinchAnn", hostPrefix()+"PinchBob"
	m.has(m.state("group.present", "{name: PinchAnns, members: [pinchann]}"),
		"{result: true, changes: {name: PinchAnns, passwd: null, gid: null, members: ['"+ann+"']}}")
	m.has(m.state("group.present", "{name: PinchAnns, members: ['"+ann+"']}"), "{result: true, changes: {}}")
	m.has(m.state("group.present", "{name: PinchAnns, members: [PinchTypo]}"), "{result: false}")
	m.has(m.call("group.info", "PinchAnns"), "{members: ['"+ann+"']}")
	m.has(m.state("group.present", `{name: PinchAnns, addusers: ['.\PINCHBOB'], delusers: [PinchAnn]}`), "{result: true}")
	m.has(m.call("group.info", "PinchAnns"), "{members: ['"+bob+"']}")
	m.returns("false", "group.adduser", "PinchAnns", "PinchBob")
	m.has(m.state("group.absent", "{name: PinchAnns}"), "{result: true, comment: Removed group PinchAnns}")
	m.returns("false", "group.info", "PinchAnns")
}
