package states

import (
	"pinch/internal/module"
	"pinch/states/internal/regstate"
)

// platformTable comes first, so its functions win over portable ones of the same name.
func platformTable() []module.Provider {
	return []module.Provider{
		// Sorted by name.
		{Name: "reg", Funcs: regstate.Funcs},
	}
}
