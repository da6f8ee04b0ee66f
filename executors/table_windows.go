package executors

import (
	"pinch/executors/internal/chocolateymod"
	"pinch/executors/internal/cmdmod"
	"pinch/executors/internal/filemod"
	"pinch/executors/internal/networkmod"
	"pinch/executors/internal/regmod"
	"pinch/executors/internal/statusmod"
	"pinch/executors/internal/windiskmod"
	"pinch/executors/internal/wingroupmod"
	"pinch/executors/internal/winpathmod"
	"pinch/executors/internal/winpkgmod"
	"pinch/executors/internal/winpsmod"
	"pinch/executors/internal/winservicemod"
	"pinch/executors/internal/winshadowmod"
	"pinch/executors/internal/winsystemmod"
	"pinch/executors/internal/winusermod"
	"pinch/internal/module"
)

// platformTable comes first, so its functions win over portable ones of the same name.
func platformTable() []module.Provider {
	return []module.Provider{
		// Sorted by name.
		{Name: "chocolatey", Funcs: chocolateymod.Funcs},
		{Name: "cmd", Funcs: cmdmod.WindowsFuncs},
		{Name: "disk", Funcs: windiskmod.Funcs},
		{Name: "file", Funcs: filemod.WindowsFuncs},
		{Name: "group", Funcs: wingroupmod.Funcs, Files: []string{"win_groupadd"}},
		{Name: "network", Funcs: networkmod.WindowsFuncs},
		{Name: "pkg", Funcs: winpkgmod.Funcs, Files: []string{"win_pkg"}},
		{Name: "ps", Funcs: winpsmod.Funcs},
		{Name: "reg", Funcs: regmod.Funcs},
		{Name: "service", Funcs: winservicemod.Funcs, Files: []string{"win_service"}},
		{Name: "shadow", Funcs: winshadowmod.Funcs, Files: []string{"win_shadow"}},
		{Name: "status", Funcs: statusmod.WindowsFuncs},
		{Name: "system", Funcs: winsystemmod.Funcs, Files: []string{"win_system"}},
		{Name: "user", Funcs: winusermod.Funcs, Files: []string{"win_useradd"}},
		{Name: "win_path", Funcs: winpathmod.Funcs},
	}
}
