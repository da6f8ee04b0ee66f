package statusmod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/glob"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/netinfo"
	"pinch/internal/procfs"
	"pinch/internal/value"
)

// uptime returns when the host booted, how long ago that is, and the number of logins.
func uptime(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	text, err := procfs.Read("uptime")
	if err != nil {
		return nil, err
	}
	whole, _, _ := strings.Cut(text, ".")
	seconds, err := strconv.Atoi(whole)
	boot := time.Now().UTC().Add(-time.Duration(seconds) * time.Second)
	ret := value.DictOf("seconds", seconds, "since_iso", boot.Format("2006-01-02T15:04:05.000000"), "since_t", boot.Unix(),
		"days", seconds/86400, "time", fmt.Sprintf("%d:%d", seconds%86400/3600, seconds%3600/60))
	if logins, err := host.Tool(ctx, "who", "-s"); err == nil {
		ret.Set("users", len(procfs.Split(logins)))
	}
	return ret, err
}

// w returns who is logged in and what they are running.
func w(ctx context.Context, _ *module.Env, _ module.NoArgs) (value.Value, error) {
	out, err := host.Tool(ctx, "w", "-fh")
	logins := value.NewList()
	for _, row := range procfs.Split(out) {
		logins.Append(value.DictOf("user", row[0], "tty", row.Word(1), "login", row.Word(2), "idle", row.Word(3),
			"jcpu", row.Word(4), "pcpu", row.Word(5), "what", strings.Join(row[min(6, len(row)):], " ")))
	}
	return logins, err
}

type diskusageArgs struct {
	Selectors []value.Value `salt:"*args"`
}

// diskusage returns the total and available bytes at some paths, or on the file systems whose types match some globs,
// or else on all.
func diskusage(_ context.Context, env *module.Env, a diskusageArgs) (value.Value, error) {
	paths, err := a.paths()
	ret := value.NewDict()
	for _, path := range paths {
		if space, err := procfs.SpaceAt(path); err == nil {
			ret.Set(path, value.DictOf("available", space.Available, "total", space.Total))
		} else if !errors.Is(err, fs.ErrNotExist) {
			env.Log.Warn("Cannot measure a file system", "error", err)
			ret.Set(path, value.DictOf("available", value.None, "total", value.None))
		}
	}
	return ret, err
}

func (a diskusageArgs) paths() ([]string, error) {
	selectors := []string{"*"}
	if len(a.Selectors) > 0 {
		selectors = value.Strings(value.NewList(a.Selectors...))
	}
	mounts, err := procfs.Mounts()
	var paths []string
	for _, selector := range selectors {
		if strings.HasPrefix(selector, "/") {
			paths = append(paths, selector)
		}
		for _, mount := range mounts {
			if glob.Match(selector, mount.Type) {
				paths = append(paths, mount.Path)
			}
		}
	}
	return paths, err
}

const defaultPublishPort = 4505

type masterArgs struct {
	Master    string         `salt:"master,default=None"`
	Connected module.Ignored `salt:"connected,default=True"`
}

// master reports whether this host has a connection to a master's publish port. It returns None for a name without an address.
func master(ctx context.Context, env *module.Env, a masterArgs) (value.Value, error) {
	addrs := netinfo.Resolve(ctx, a.Master)
	if len(addrs) == 0 {
		return value.None, nil
	}
	port := cmp.Or(env.Config.Int("publish_port"), defaultPublishPort)
	sockets, err := procfs.Sockets("net/tcp")
	return value.Bool(slices.ContainsFunc(sockets, func(s procfs.Socket) bool {
		return s.State == procfs.Established && int(s.Remote.Port()) == port && slices.Contains(addrs, s.Remote.Addr().Unmap())
	})), err
}

// allStatus returns the answers of most status functions at once.
func allStatus(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	ret := value.NewDict()
	for name := range strings.FieldsSeq("cpuinfo cpustats diskstats diskusage loadavg meminfo netdev netstats uptime vmstats w") {
		part, err := env.Call(ctx, "status."+name)
		if err != nil {
			return nil, err
		}
		ret.Set(name, part)
	}
	return ret, nil
}

// custom returns the figures that settings such as "status.meminfo.custom: [MemFree]" pick from other status functions.
func custom(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	found, err := env.Call(ctx, "config.dot_vals", "status")
	settings, ok := found.(*value.Dict)
	if !ok {
		return nil, err
	}
	ret := value.NewDict()
	for key, names := range settings.Fields() {
		function := key[:max(0, strings.LastIndex(key, "."))]
		if function == "status.custom" || !env.Functions.HasOwn(env, function) {
			continue
		}
		answer, err := env.Call(ctx, function)
		if err != nil {
			return nil, err
		}
		for _, name := range value.Strings(names) {
			ret.Set(name, "UNKNOWN")
			if figures, ok := answer.(*value.Dict); ok && figures.Has(name) {
				ret.Set(name, figures.Get(name))
			}
		}
	}
	return ret, nil
}
