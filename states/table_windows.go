package states

import (
	"pinch/internal/module"
	"pinch/states/internal/chocolateystate"
	"pinch/states/internal/filestate"
	"pinch/states/internal/regstate"
	"pinch/states/internal/userstate"
	"pinch/states/internal/winpathstate"
	"pinch/states/internal/winsystemstate"
)

// platformTable comes first, so its functions win over portable ones of the same name.
func platformTable() []module.Provider {
	return []module.Provider{
		// Sorted by name.
		{Name: "chocolatey", Funcs: chocolateystate.Funcs},
		{Name: "file", Funcs: filestate.WindowsFuncs},
		{Name: "reg", Funcs: regstate.Funcs},
		{Name: "system", Funcs: winsystemstate.Funcs},
		{Name: "user", Funcs: userstate.WindowsFuncs},
		{Name: "win_path", Funcs: winpathstate.Funcs},
	}
}
