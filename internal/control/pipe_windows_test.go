package control

import (
	"testing"

	"pinch/internal/host"
)

func TestAVersionOneAddressOpens(t *testing.T) {
	pipe, daemon, err := readAddress("testdata/v1")
	if err != nil || pipe != `\\.\pipe\pinch-A` || daemon != (host.Process{PID: 42, Start: "7"}) {
		t.Errorf("got %s, %+v, %v", pipe, daemon, err)
	}
}
