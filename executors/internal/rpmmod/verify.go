package rpmmod

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
)

type verifyArgs struct {
	packagesArgs
	IgnoreTypes value.Value `salt:"ignore_types,default=[]"`
	Options     value.Value `salt:"verify_options,default=[]"`
}

// verify says how each file of the named packages, or of all, differs from what was installed.
// ignore_types leaves out kinds of file, such as config and doc.
func verify(ctx context.Context, _ *module.Env, a verifyArgs) (value.Value, error) {
	options := []string{"--verify"}
	for _, option := range pkgjob.Split(a.Options) {
		options = append(options, "--"+option)
	}
	out, err := host.Tool(ctx, a.argv(options...)...)
	if failed, ok := errors.AsType[*host.ExitError](err); ok {
		if strings.TrimSpace(out) == "" || strings.HasSuffix(out, " is not installed\n") {
			return nil, module.Errorf("Failed to verify package(s): %s", failed.Reason())
		}
		err = nil // rpm fails whenever it finds something
	}
	altered := value.NewDict()
	for _, line := range pkgjob.Lines(out) {
		if path, finding := parseFinding(line); finding != nil && !slices.Contains(pkgjob.Split(a.IgnoreTypes), finding.GetStr("type")) {
			altered.Set(path, finding)
		}
	}
	return altered, err
}

// parseFinding reads a line such as "S.5....T.  c /etc/a". For any other it returns nil.
func parseFinding(line string) (path string, finding *value.Dict) {
	head, path, found := strings.Cut(line, " /")
	marks := strings.Fields(head)
	if !found || len(marks) == 0 || len(marks) > 2 {
		return "", nil
	}
	finding = value.DictOf("missing", true)
	if marks[0] != "missing" {
		var mismatches []string
		for i, aspect := range []string{"size", "mode", "md5sum", "device major/minor number", "readlink path", "user", "group", "mtime", "capabilities"} {
			if i < len(marks[0]) && marks[0][i] == "SM5DLUGTP"[i] {
				mismatches = append(mismatches, aspect)
			}
		}
		finding = value.DictOf("mismatch", mismatches)
	}
	for _, kind := range []string{"config", "doc", "ghost", "license", "readme"} {
		if marks[len(marks)-1] == kind[:1] {
			finding.Set("type", kind)
		}
	}
	return "/" + path, finding
}
