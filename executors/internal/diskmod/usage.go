package diskmod

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

type flagArgs struct {
	Flags string `salt:"args,default=None"`
}

// df returns, by mount point, the file system and the four figures that df gives for it under the names in columns.
func df(ctx context.Context, options, flags string, columns ...string) (*value.Dict, error) {
	if strings.Trim(flags, "aBhHiklPtTxv") != "" {
		return nil, module.Errorf("Invalid flag passed to %s", module.Called(ctx))
	}
	// T would add a column that the answer has no place for.
	out, err := host.RunTool(ctx, host.Command{Argv: []string{"df", options + strings.ReplaceAll(flags, "T", "")}})
	if out.Stdout == "" { // df also fails when it cannot read just one file system
		return nil, err
	}
	// Both the name of a file system and its mount point may hold spaces.
	row := regexp.MustCompile(`(?m)^(.+?) +([-\d]\S*) +([-\d]\S*) +([-\d]\S*) +(-|\d+%) +(/.*)$`)
	ret := value.NewDict()
	for _, fields := range row.FindAllStringSubmatch(out.Stdout, -1) {
		figures := value.DictOf("filesystem", fields[1])
		for i, name := range columns {
			figures.Set(name, fields[2+i])
		}
		ret.Set(fields[6], figures)
	}
	return ret, nil
}

// usage returns the size and use of each mounted file system, as text. args holds further flags for df.
func usage(ctx context.Context, _ *module.Env, a flagArgs) (value.Value, error) {
	return df(ctx, "-P", a.Flags, "1K-blocks", "used", "available", "capacity")
}

// inodeusage returns the number and use of each mounted file system's inodes, as text. args holds further flags for df.
func inodeusage(ctx context.Context, _ *module.Env, a flagArgs) (value.Value, error) {
	return df(ctx, "-iP", a.Flags, "inodes", "used", "free", "use")
}

type percentArgs struct {
	MountPoint string `salt:"args,default=None"`
}

// percent returns how full the file system at a mount point is, such as "42%", or that for every mount point.
func percent(ctx context.Context, env *module.Env, a percentArgs) (value.Value, error) {
	all, err := df(ctx, "-P", "", "size", "used", "available", "capacity")
	if err != nil {
		return nil, err
	}
	ret := value.NewDict()
	for path, figures := range all.Fields() {
		ret.Set(path, figures.(*value.Dict).Get("capacity"))
	}
	switch {
	case a.MountPoint == "":
		return ret, nil
	case ret.Has(a.MountPoint):
		return ret.Get(a.MountPoint), nil
	}
	env.Log.Error(fmt.Sprintf("Partition '%s' does not exist", a.MountPoint))
	return value.NewDict(), nil
}
