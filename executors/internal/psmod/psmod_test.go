package psmod

import (
	"testing"

	"pinch/internal/value"
)

func TestCPUList(t *testing.T) {
	if got := value.Repr(cpuList("0-2,8,10-11")); got != "[0, 1, 2, 8, 10, 11]" {
		t.Errorf("got %s", got)
	}
}
