package groupstate

import (
	"strings"

	"pinch/internal/winaccount"
)

// hasLocalFile says whether local: True means anything.
const hasLocalFile = false

// canonical writes each member in the one way, since Windows knows an account with or without its domain, in any case.
func canonical(members []string) []string {
	names := make([]string, len(members))
	for i, member := range members {
		names[i] = strings.ToLower(winaccount.System.Qualify(member))
	}
	return names
}
