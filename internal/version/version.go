// Package version says which Pinch this is, and which Salt release it matches.
package version

// Pinch is set by the linker in a release build.
var Pinch = "0.0.0-dev"

// The Salt release that Pinch matches. Formulas branch on it, so test.version and the saltversion grains give it.
const (
	Salt         = "3008.2"
	SaltMajor    = 3008
	SaltMinor    = 2
	SaltCodename = "Argon"
)
