//go:build !windows

package groupstate

// hasLocalFile says whether local: True means anything.
const hasLocalFile = true

// canonical writes each member in the one way, which here is the only way.
func canonical(members []string) []string { return members }
