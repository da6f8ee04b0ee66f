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
		{Name: "cmd", Funcs: cmdmod.WindowsFuncs, File: "cmdmod"},
		{Name: "disk", Funcs: windiskmod.Funcs, File: "win_disk"},
		{Name: "file", Funcs: filemod.WindowsFuncs, File: "win_file"},
		{Name: "group", Funcs: wingroupmod.Funcs, File: "win_groupadd"},
		{Name: "network", Funcs: networkmod.WindowsFuncs, File: "win_network"},
		{Name: "pkg", Funcs: winpkgmod.Funcs, File: "win_pkg"},
		{Name: "ps", Funcs: winpsmod.Funcs},
		{Name: "reg", Funcs: regmod.Funcs},
		{Name: "service", Funcs: winservicemod.Funcs, File: "win_service"},
		{Name: "shadow", Funcs: winshadowmod.Funcs, File: "win_shadow"},
		{Name: "status", Funcs: statusmod.WindowsFuncs, File: "win_status"},
		{Name: "system", Funcs: winsystemmod.Funcs, File: "win_system"},
		{Name: "user", Funcs: winusermod.Funcs, File: "win_useradd"},
		{Name: "win_path", Funcs: winpathmod.Funcs},
	}
}
