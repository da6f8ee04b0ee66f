// Package states holds Salt's state modules.
package states

import (
	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/states/internal/aclstate"
	"pinch/states/internal/alternativesstate"
	"pinch/states/internal/archivestate"
	"pinch/states/internal/beaconstate"
	"pinch/states/internal/cmdstate"
	"pinch/states/internal/cronstate"
	"pinch/states/internal/debconfstate"
	"pinch/states/internal/environstate"
	"pinch/states/internal/eventstate"
	"pinch/states/internal/filestate"
	"pinch/states/internal/gitstate"
	"pinch/states/internal/grainsstate"
	"pinch/states/internal/groupstate"
	"pinch/states/internal/hoststate"
	"pinch/states/internal/httpstate"
	"pinch/states/internal/inistate"
	"pinch/states/internal/iptablesstate"
	"pinch/states/internal/kmodstate"
	"pinch/states/internal/knownhostsstate"
	"pinch/states/internal/localestate"
	"pinch/states/internal/modulestate"
	"pinch/states/internal/mountstate"
	"pinch/states/internal/pinchstate"
	"pinch/states/internal/pipstate"
	"pinch/states/internal/pkgrepostate"
	"pinch/states/internal/pkgstate"
	"pinch/states/internal/saltutilstate"
	"pinch/states/internal/schedulestate"
	"pinch/states/internal/servicestate"
	"pinch/states/internal/sshauthstate"
	"pinch/states/internal/sysctlstate"
	"pinch/states/internal/teststate"
	"pinch/states/internal/timezonestate"
	"pinch/states/internal/userstate"
	"pinch/states/internal/virtualenvstate"
)

// Table lists every state module.
func Table() []module.Provider { return append(platformTable(), portableTable()...) }

func portableTable() []module.Provider {
	return []module.Provider{
		// Sorted by name. Where two providers have the same function, the first available one wins.
		{Name: "acl", Funcs: aclstate.Funcs, Available: systool.NeedsFunction("acl.getfacl")},
		{Name: "alternatives", Funcs: alternativesstate.Funcs, Available: systool.NeedsFunction("alternatives.auto")},
		{Name: "archive", Funcs: archivestate.Funcs},
		{Name: "beacon", Funcs: beaconstate.Funcs},
		{Name: "cmd", Funcs: cmdstate.Funcs},
		{Name: "cron", Funcs: cronstate.Funcs, Available: cronstate.Available},
		{Name: "debconf", Funcs: debconfstate.Funcs, Available: systool.NeedsFunction("debconf.show")},
		{Name: "environ", Funcs: environstate.Funcs},
		{Name: "event", Funcs: eventstate.Funcs},
		{Name: "file", Funcs: filestate.Funcs},
		{Name: "git", Funcs: gitstate.Funcs, Available: git.Available},
		{Name: "grains", Funcs: grainsstate.Funcs},
		{Name: "group", Funcs: groupstate.Funcs},
		{Name: "host", Funcs: hoststate.Funcs},
		{Name: "http", Funcs: httpstate.Funcs},
		{Name: "ini", Funcs: inistate.Funcs},
		{Name: "iptables", Funcs: iptablesstate.Funcs, Available: systool.NeedsFunction("iptables.version")},
		{Name: "kmod", Funcs: kmodstate.Funcs, Available: systool.NeedsFunction("kmod.available")},
		{Name: "locale", Funcs: localestate.Funcs, Available: systool.NeedsFunction("locale.get_locale")},
		{Name: "module", Funcs: modulestate.Funcs},
		{Name: "mount", Funcs: mountstate.Funcs, Available: systool.NeedsFunction("mount.active")},
		{Name: "pinch", Funcs: pinchstate.Funcs},
		{Name: "pip", Funcs: pipstate.Funcs},
		{Name: "pkg", Funcs: pkgstate.Funcs, Available: pkgstate.Available},
		{Name: "pkgrepo", Funcs: pkgrepostate.Funcs, Available: pkgrepostate.Available},
		{Name: "saltutil", Funcs: saltutilstate.Funcs},
		{Name: "schedule", Funcs: schedulestate.Funcs},
		{Name: "service", Funcs: servicestate.Funcs, Available: servicestate.Available},
		{Name: "ssh_auth", Funcs: sshauthstate.Funcs},
		{Name: "ssh_known_hosts", Funcs: knownhostsstate.Funcs},
		{Name: "sysctl", Funcs: sysctlstate.Funcs, Available: systool.NeedsFunction("sysctl.show")},
		{Name: "test", Funcs: teststate.Funcs},
		{Name: "timezone", Funcs: timezonestate.Funcs, Available: systool.NeedsFunction("timezone.get_zone")},
		{Name: "user", Funcs: userstate.Funcs},
		{Name: "virtualenv", Funcs: virtualenvstate.Funcs},
	}
}
