// Package executors holds Salt's execution modules.
package executors

import (
	"pinch/executors/internal/cmdmod"
	"pinch/executors/internal/configmod"
	"pinch/executors/internal/environmod"
	"pinch/executors/internal/grainsmod"
	"pinch/executors/internal/logmod"
	"pinch/executors/internal/matchmod"
	"pinch/executors/internal/pillarmod"
	"pinch/executors/internal/sysmod"
	"pinch/executors/internal/systemdmod"
	"pinch/executors/internal/sysvmod"
	"pinch/executors/internal/testmod"
	"pinch/internal/module"
)

// Table lists every execution module.
func Table() []module.Provider {
	return []module.Provider{
		// Sorted by name. Where two providers have the same function, the first available one wins.
		{Name: "cmd", Funcs: cmdmod.Funcs},
		{Name: "config", Funcs: configmod.Funcs},
		{Name: "environ", Funcs: environmod.Funcs},
		{Name: "grains", Funcs: grainsmod.Funcs},
		{Name: "log", Funcs: logmod.Funcs},
		{Name: "match", Funcs: matchmod.Funcs},
		{Name: "pillar", Funcs: pillarmod.Funcs},
		{Name: "service", Funcs: sysvmod.Funcs, Available: sysvmod.Available}, // first, for hosts where systemd is only installed
		{Name: "service", Funcs: systemdmod.Funcs, Available: systemdmod.Available},
		{Name: "sys", Funcs: sysmod.Funcs},
		{Name: "test", Funcs: testmod.Funcs},
	}
}
