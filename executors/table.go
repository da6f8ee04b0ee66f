// Package executors holds Salt's execution modules.
package executors

import (
	"pinch/executors/internal/aclmod"
	"pinch/executors/internal/alternativesmod"
	"pinch/executors/internal/aptmod"
	"pinch/executors/internal/archivemod"
	"pinch/executors/internal/beaconsmod"
	"pinch/executors/internal/cmdmod"
	"pinch/executors/internal/configmod"
	"pinch/executors/internal/cpmod"
	"pinch/executors/internal/cronmod"
	"pinch/executors/internal/debconfmod"
	"pinch/executors/internal/defaultsmod"
	"pinch/executors/internal/diskmod"
	"pinch/executors/internal/dnsutilmod"
	"pinch/executors/internal/dpkgmod"
	"pinch/executors/internal/environmod"
	"pinch/executors/internal/eventmod"
	"pinch/executors/internal/filemod"
	"pinch/executors/internal/gitmod"
	"pinch/executors/internal/grainsmod"
	"pinch/executors/internal/groupmod"
	"pinch/executors/internal/hashutilmod"
	"pinch/executors/internal/hostsmod"
	"pinch/executors/internal/httpmod"
	"pinch/executors/internal/inimod"
	"pinch/executors/internal/iptablesmod"
	"pinch/executors/internal/jinjamod"
	"pinch/executors/internal/keymod"
	"pinch/executors/internal/kmodmod"
	"pinch/executors/internal/localemod"
	"pinch/executors/internal/logmod"
	"pinch/executors/internal/matchmod"
	"pinch/executors/internal/minemod"
	"pinch/executors/internal/mountmod"
	"pinch/executors/internal/networkmod"
	"pinch/executors/internal/pillarmod"
	"pinch/executors/internal/pinchmod"
	"pinch/executors/internal/pipmod"
	"pinch/executors/internal/psmod"
	"pinch/executors/internal/publishmod"
	"pinch/executors/internal/randommod"
	"pinch/executors/internal/rpmmod"
	"pinch/executors/internal/saltutilmod"
	"pinch/executors/internal/schedulemod"
	"pinch/executors/internal/shadowmod"
	"pinch/executors/internal/slsutilmod"
	"pinch/executors/internal/sshmod"
	"pinch/executors/internal/statemod"
	"pinch/executors/internal/statusmod"
	"pinch/executors/internal/sysctlmod"
	"pinch/executors/internal/sysmod"
	"pinch/executors/internal/systemdmod"
	"pinch/executors/internal/systemmod"
	"pinch/executors/internal/sysvmod"
	"pinch/executors/internal/testmod"
	"pinch/executors/internal/timezonemod"
	"pinch/executors/internal/usermod"
	"pinch/executors/internal/virtualenvmod"
	"pinch/executors/internal/yummod"
	"pinch/internal/git"
	"pinch/internal/module"
	"pinch/internal/systool"
)

// Table lists every execution module.
func Table() []module.Provider { return append(platformTable(), portableTable()...) }

func portableTable() []module.Provider {
	return []module.Provider{
		// Sorted by name. Where two providers have the same function, the first available one wins.
		{Name: "acl", Funcs: aclmod.Funcs, Available: systool.NeedsProgram("getfacl"), File: "linux_acl"},
		{Name: "alternatives", Funcs: alternativesmod.Funcs, Available: alternativesmod.Available},
		{Name: "archive", Funcs: archivemod.Funcs},
		{Name: "beacons", Funcs: beaconsmod.Funcs},
		{Name: "cmd", Funcs: cmdmod.Funcs, File: "cmdmod"},
		{Name: "config", Funcs: configmod.Funcs},
		{Name: "cp", Funcs: cpmod.Funcs},
		{Name: "cron", Funcs: cronmod.Funcs, Available: cronmod.Available},
		{Name: "debconf", Funcs: debconfmod.Funcs, Available: debconfmod.Available, File: "debconfmod"},
		{Name: "defaults", Funcs: defaultsmod.Funcs},
		{Name: "disk", Funcs: diskmod.Funcs, Available: systool.OnLinux},
		{Name: "dnsutil", Funcs: dnsutilmod.Funcs},
		{Name: "environ", Funcs: environmod.Funcs},
		{Name: "event", Funcs: eventmod.Funcs},
		{Name: "file", Funcs: filemod.Funcs},
		{Name: "git", Funcs: gitmod.Funcs, Available: git.Available},
		{Name: "grains", Funcs: grainsmod.Funcs},
		{Name: "group", Funcs: groupmod.Funcs, Available: systool.OnLinux, File: "groupadd"},
		{Name: "hashutil", Funcs: hashutilmod.Funcs},
		{Name: "hosts", Funcs: hostsmod.Funcs},
		{Name: "http", Funcs: httpmod.Funcs},
		{Name: "ini", Funcs: inimod.Funcs, File: "ini_manage"},
		{Name: "iptables", Funcs: iptablesmod.Funcs, Available: systool.NeedsProgram("iptables")},
		{Name: "jinja", Funcs: jinjamod.Funcs},
		{Name: "key", Funcs: keymod.Funcs},
		{Name: "kmod", Funcs: kmodmod.Funcs, Available: systool.OnLinux},
		{Name: "locale", Funcs: localemod.Funcs, Available: systool.OnLinux, File: "localemod"},
		{Name: "log", Funcs: logmod.Funcs, File: "logmod"},
		{Name: "lowpkg", Funcs: dpkgmod.Funcs, Available: dpkgmod.Available, File: "dpkg_lowpkg"},
		{Name: "lowpkg", Funcs: rpmmod.Funcs, Available: rpmmod.Available, File: "rpm_lowpkg"},
		{Name: "match", Funcs: matchmod.Funcs},
		{Name: "mine", Funcs: minemod.Funcs},
		{Name: "mount", Funcs: mountmod.Funcs, Available: systool.OnLinux},
		{Name: "network", Funcs: networkmod.Funcs, Available: systool.OnLinux},
		{Name: "pillar", Funcs: pillarmod.Funcs},
		{Name: "pinch", Funcs: pinchmod.Funcs},
		{Name: "pip", Funcs: pipmod.Funcs},
		{Name: "pkg", Funcs: aptmod.Funcs, Available: aptmod.Available, File: "aptpkg"},
		{Name: "pkg", Funcs: yummod.Funcs, Available: yummod.Available, File: "yumpkg"},
		{Name: "ps", Funcs: psmod.Funcs, Available: systool.OnLinux},
		{Name: "publish", Funcs: publishmod.Funcs},
		{Name: "random", Funcs: randommod.Funcs, File: "mod_random"},
		{Name: "saltutil", Funcs: saltutilmod.Funcs},
		{Name: "schedule", Funcs: schedulemod.Funcs},
		// Init scripts come first, for hosts where systemd is only installed.
		{Name: "service", Funcs: sysvmod.Funcs, Available: sysvmod.AvailableOnRedHat, File: "rh_service"},
		{Name: "service", Funcs: sysvmod.Funcs, Available: sysvmod.Available, File: "debian_service"},
		{Name: "service", Funcs: systemdmod.Funcs, Available: systemdmod.Available, File: "systemd_service"},
		{Name: "shadow", Funcs: shadowmod.Funcs, Available: systool.OnLinux, File: "linux_shadow"},
		{Name: "slsutil", Funcs: slsutilmod.Funcs},
		{Name: "ssh", Funcs: sshmod.Funcs},
		{Name: "state", Funcs: statemod.Funcs},
		{Name: "status", Funcs: statusmod.Funcs, Available: systool.OnLinux},
		{Name: "sys", Funcs: sysmod.Funcs, File: "sysmod"},
		{Name: "sysctl", Funcs: sysctlmod.Funcs, Available: systool.OnLinux, File: "linux_sysctl"},
		{Name: "system", Funcs: systemmod.Funcs, Available: systool.OnLinux},
		{Name: "test", Funcs: testmod.Funcs},
		{Name: "timezone", Funcs: timezonemod.Funcs, Available: systool.OnLinux},
		{Name: "user", Funcs: usermod.Funcs, Available: systool.OnLinux, File: "useradd"},
		{Name: "virtualenv", Funcs: virtualenvmod.Funcs, File: "virtualenv_mod"},
	}
}
