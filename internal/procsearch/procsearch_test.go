package procsearch

import (
	"os"
	"slices"
	"testing"

	"pinch/internal/module"
)

func TestKillSparesItselfAndRefusesToMatchEverything(t *testing.T) {
	own := os.Getpid()
	var signalled []int
	table := Table[int]{
		List: func() ([]int, error) { return []int{own, own + 1}, nil },
		PID:  func(pid int) int { return pid },
		Name: func(int) string { return "worker" },
		Signal: func(pid, _ int) (bool, error) {
			signalled = append(signalled, pid)
			return true, nil
		},
	}
	if _, err := table.Kill(KillArgs{}); module.KindOf(err) != module.InvalidCall || signalled != nil {
		t.Errorf("an empty pattern signalled %v and gave %v", signalled, err)
	}
	if _, err := table.Kill(KillArgs{Pattern: "work"}); err != nil || !slices.Equal(signalled, []int{own + 1}) {
		t.Errorf("process %d signalled %v and gave %v", own, signalled, err)
	}
}
