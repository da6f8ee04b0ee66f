package beacon

import (
	"pinch/internal/module"
	"pinch/internal/value"
)

// HookArgs are the arguments of every state module's mod_beacon.
type HookArgs struct {
	Name     string         `salt:"name"`
	_        module.Ignored `salt:"**kwargs"`
	Function value.Value    `salt:"sfun,default=None"`
	Beacon   bool           `salt:"beacon,default=False"`
}

// Override lays a state's beacon_data over the keys that each of the defaults has.
func Override(data *value.Dict, defaults ...*value.Dict) {
	for _, settings := range defaults {
		for key, given := range data.Fields() {
			if settings.Has(key) {
				settings.Set(key, given)
			}
		}
	}
}
