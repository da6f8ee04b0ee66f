package sysmod

import _ "embed"

// platformDocs is docs for the functions that only Windows has.
//
//go:embed docs_windows.txt
var platformDocs string
