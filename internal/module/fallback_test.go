package module

import (
	"testing"

	"pinch/internal/config"
	"pinch/internal/value"
)

// lender is a Python without custom modules, which notes what it is asked to borrow.
type lender struct {
	Python
	asked []string
}

func (*lender) Funcs(*Env, Kind, string, bool) (map[string]*Func, error) { return nil, nil }

func (l *lender) Borrow(_ *Env, _ Kind, name string) (*Func, error) {
	l.asked = append(l.asked, name)
	return nil, nil
}

func TestHooksOfABuiltInStateDoNotStartSalt(t *testing.T) {
	states := []Provider{{Name: "demo", Funcs: func() []Func { return []Func{DefState("pending", pending)} }}}
	env, salt := NewEnv(config.FromDict(value.DictOf(FallbackSetting, true)), nil, states), &lender{}
	env.Python = salt
	for _, name := range []string{
		"demo.mod_init", "demo.mod_watch", "demo.mod_aggregate", "demo.mod_run_check", "demo.mod_run_check_cmd", "other.mod_run_check",
	} {
		env.States.Has(env, name)
	}
	if len(salt.asked) != 1 || salt.asked[0] != "other.mod_run_check" {
		t.Errorf("Salt was asked for %q, want only the hook of the module that Pinch lacks", salt.asked)
	}
}
