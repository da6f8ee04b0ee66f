// Package executors holds Salt's execution modules.
package executors

import (
	"pinch/internal/module"
)

// Table lists every execution module.
func Table() []module.Provider {
	return []module.Provider{
		// Sorted by name. Where two providers have the same function, the first available one wins.
	}
}
