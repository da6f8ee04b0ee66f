// Package version says which Pinch this is, and which Salt release it matches.
package version

// Pinch is our own version. The Makefile reads it from here, and has the linker replace it when VERSION is given.
var Pinch = "0.1.0"

// The Salt release that Pinch matches. Formulas branch on it, so test.version and the saltversion grains give it.
const (
	Salt         = "3008.2"
	SaltMajor    = 3008
	SaltMinor    = 2
	SaltCodename = "Argon"
)
