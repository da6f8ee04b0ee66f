package executors

import (
	"pinch/executors/internal/cmdmod"
	"pinch/executors/internal/filemod"
	"pinch/executors/internal/regmod"
	"pinch/executors/internal/wingroupmod"
	"pinch/executors/internal/winpathmod"
	"pinch/executors/internal/winpkgmod"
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
		{Name: "cmd", Funcs: cmdmod.WindowsFuncs},
		{Name: "group", Funcs: wingroupmod.Funcs, Files: []string{"win_groupadd"}},
		{Name: "pkg", Funcs: winpkgmod.Funcs, Files: []string{"win_pkg"}},
		{Name: "service", Funcs: winservicemod.Funcs, Files: []string{"win_service"}},
		{Name: "file", Funcs: filemod.WindowsFuncs},
		{Name: "group", Funcs: wingroupmod.Funcs},
		{Name: "pkg", Funcs: winpkgmod.Funcs},
		{Name: "reg", Funcs: regmod.Funcs},
		{Name: "service", Funcs: winservicemod.Funcs},
		{Name: "shadow", Funcs: winshadowmod.Funcs},
		{Name: "system", Funcs: winsystemmod.Funcs},
		{Name: "user", Funcs: winusermod.Funcs},
		{Name: "win_path", Funcs: winpathmod.Funcs},
		{Name: "shadow", Funcs: winshadowmod.Funcs, Files: []string{"win_shadow"}},
		{Name: "system", Funcs: winsystemmod.Funcs, Files: []string{"win_system"}},
		{Name: "user", Funcs: winusermod.Funcs, Files: []string{"win_useradd"}},
	}
}
