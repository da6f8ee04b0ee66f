package doctor

import (
	"path/filepath"
	"testing"

	"pinch/internal/config"
	"pinch/internal/minion"
	"pinch/internal/testenv"
	"pinch/internal/value"
)

func TestALowDiskAndAFullOne(t *testing.T) {
	if !testenv.OwnMounts(t) {
		return
	}
	disk := testenv.SmallDisk(t, 2048)
	e := exam{Minion: &minion.Minion{Config: config.FromDict(value.DictOf("cachedir", filepath.Join(disk, "not", "yet")))}}
	if got := e.checkDisk(); got.Status != statusWarning {
		t.Errorf("got %+v", got)
	}
	testenv.FillDisk(t, disk)
	if got := e.checkDisk(); got.Status != statusFailed {
		t.Errorf("got %+v", got)
	}
}
