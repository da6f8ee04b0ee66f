package minion

import (
	"slices"
	"strings"
	"testing"

	"pinch/internal/config"
	"pinch/internal/value"
)

func TestTheOrderOfMasters(t *testing.T) {
	for want, settings := range map[string]*value.Dict{
		"abc": value.DictOf("master_type", "failover"),
		// Python's binascii.crc32(b"web1") % 3 picks the first.
		"cab":                     value.DictOf("master_type", "distributed"),
		"abc acb":                 value.DictOf("master_type", "failover", "random_master", true, "master_failback", true),
		"abc acb bac bca cab cba": value.DictOf("master_type", "failover", "random_master", true),
	} {
		cfg := config.Defaults().With(settings).With(value.DictOf("id", "web1", "master", []string{"a", "b", "a", "c"}))
		var orders []string
		for range 500 {
			orders = append(orders, strings.Join(MastersByPreference(cfg), ""))
		}
		slices.Sort(orders)
		if got := strings.Join(slices.Compact(orders), " "); got != want {
			t.Errorf("%s: %s, want %s", value.Repr(settings), got, want)
		}
	}
}
