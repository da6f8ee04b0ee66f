package render

import (
	"slices"
	"strings"
)

// SLSNames returns the sorted names, such as "web.nginx", of the SLS files among paths on a file server.
func SLSNames(paths []string) []string {
	var names []string
	for _, path := range paths {
		if stem, ok := strings.CutSuffix(path, ".sls"); ok {
			names = append(names, strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", "."))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
