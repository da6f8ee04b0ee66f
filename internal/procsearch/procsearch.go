// Package procsearch is ps.pgrep and ps.pkill, over any system's table of processes.
package procsearch

import (
	"os"
	"strings"

	"pinch/internal/module"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

// Table says how a system's processes are listed, looked at and signalled.
type Table[P any] struct {
	List      func() ([]P, error)
	PID       func(P) int
	Name      func(P) string
	Arguments func(P) []string
	BelongsTo func(p P, user string) bool
	// Signal reports false for a process that has ended meanwhile.
	Signal func(p P, signal int) (sent bool, err error)
}

// GrepArgs are the arguments of ps.pgrep.
type GrepArgs struct {
	Pattern string  `salt:"pattern"`
	User    *string `salt:"user,default=None"`
	Full    bool    `salt:"full,default=False"`
	IsRegex bool    `salt:"pattern_is_regex,default=False"`
}

func (t Table[P]) find(a GrepArgs) ([]P, error) {
	if !a.IsRegex {
		a.Pattern = pyre.Escape(a.Pattern)
	}
	re, err := pyre.Compile(a.Pattern, 0)
	if err != nil {
		return nil, err
	}
	all, err := t.List()
	if err != nil {
		return nil, err
	}
	var found []P
	for _, p := range all {
		text := t.Name(p)
		if a.Full {
			text = strings.Join(t.Arguments(p), " ")
		}
		if matches, err := re.Contains(text); err != nil {
			return nil, err
		} else if matches && (a.User == nil || t.BelongsTo(p, *a.User)) {
			found = append(found, p)
		}
	}
	return found, nil
}

// Grep returns the pids of the processes that match, or None.
func (t Table[P]) Grep(a GrepArgs) (value.Value, error) {
	found, err := t.find(a)
	if len(found) == 0 {
		return value.None, err
	}
	pids := value.NewList()
	for _, p := range found {
		pids.Append(value.Int(t.PID(p)))
	}
	return pids, nil
}

// KillArgs are the arguments of ps.pkill.
type KillArgs struct {
	Pattern string  `salt:"pattern"`
	User    *string `salt:"user,default=None"`
	Signal  int     `salt:"signal,default=15"`
	Full    bool    `salt:"full,default=False"`
}

// Kill signals the processes that match, apart from this one, and returns their pids or None.
func (t Table[P]) Kill(a KillArgs) (value.Value, error) {
	if a.Pattern == "" && a.User == nil {
		return nil, module.Invalidf("An empty pattern without a user would signal every process")
	}
	found, err := t.find(GrepArgs{Pattern: a.Pattern, User: a.User, Full: a.Full})
	if err != nil {
		return nil, err
	}
	killed := value.NewList()
	for _, p := range found {
		if t.PID(p) == os.Getpid() {
			continue
		}
		if sent, err := t.Signal(p, a.Signal); err != nil {
			return nil, err
		} else if sent {
			killed.Append(value.Int(t.PID(p)))
		}
	}
	if len(killed.Items) == 0 {
		return value.None, nil
	}
	return value.DictOf("killed", killed), nil
}
