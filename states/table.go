// Package states holds Salt's state modules.
package states

import (
	"pinch/internal/module"
)

// Table lists every state module.
func Table() []module.Provider {
	return []module.Provider{
		// Sorted by name. Where two providers have the same function, the first available one wins.
	}
}
