package daemon

import (
	"testing"

	"pinch/internal/config"
	"pinch/internal/value"
)

func TestAMasterlessDaemonLooksNoFurtherThanItsHost(t *testing.T) {
	for settings, want := range map[*value.Dict]bool{
		value.DictOf():                       true,
		value.DictOf("file_client", "local"): false,
		value.DictOf("file_client", "local", "use_master_when_local", true): true,
		value.DictOf("file_client", "local", "master", "127.0.0.1:4506"):    true,
		value.DictOf("master_type", "disable", "master", "localhost"):       false,
	} {
		if got := len(masterNames(config.Defaults().With(settings))) > 0; got != want {
			t.Errorf("%s: %v", value.Repr(settings), got)
		}
	}
}
