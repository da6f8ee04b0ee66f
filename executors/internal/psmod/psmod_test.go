package psmod

import (
	"testing"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Signal 0 is never delivered, so this harms nothing even without the guard.
func TestPkillRefusesToMatchEverything(t *testing.T) {
	if _, err := pkill(t.Context(), nil, pkillArgs{Signal: 0}); module.KindOf(err) != module.InvalidCall {
		t.Errorf("got %v", err)
	}
}

func TestCPUList(t *testing.T) {
	if got := value.Repr(cpuList("0-2,8,10-11")); got != "[0, 1, 2, 8, 10, 11]" {
		t.Errorf("got %s", got)
	}
}
