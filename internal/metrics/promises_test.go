package metrics

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

func sampleReport(t *testing.T) Report {
	packed, _ := os.ReadFile("testdata/v1/report")
	fields, err := msgpack.UnmarshalDict(packed)
	if err != nil {
		t.Fatal(err)
	}
	return ReportFrom(fields)
}

func TestVersionOneOpens(t *testing.T) {
	want := StateRun{Ended: time.Unix(1767323045, 0), Duration: 2500 * time.Millisecond, Failures: 2, Changes: 3}
	if run, err := LastStateRun(config.FromDict(value.DictOf("cachedir", "testdata/v1"))); err != nil || run != want {
		t.Errorf("the last state run is %+v, %v", run, err)
	}
	r := sampleReport(t)
	if r.StateRun != want || !slices.Equal(r.Jobs, []Job{{"state.apply", Failure, 3 * time.Second}}) ||
		!maps.Equal(r.Fallbacks, map[module.Fallback]int{{Kind: "state", Name: "lvm.lv_present"}: 4}) {
		t.Errorf("the report is %+v", r)
	}
}

// Dashboards and alerts depend on each of these, so the list only grows.
const promised = `
pinch_build_info GAUGE go_version salt_version version
pinch_job_duration_seconds HISTOGRAM function
pinch_jobs_queued GAUGE
pinch_jobs_running GAUGE
pinch_jobs_total COUNTER function outcome
pinch_last_state_run_changes GAUGE
pinch_last_state_run_duration_seconds GAUGE
pinch_last_state_run_failures GAUGE
pinch_last_state_run_timestamp_seconds GAUGE
pinch_master_connected GAUGE master
pinch_master_sign_ins_total COUNTER master
pinch_python_fallback_total COUNTER kind name
pinch_ready GAUGE
pinch_spool_bytes GAUGE
pinch_spool_returns GAUGE`

func TestMetricsAreKept(t *testing.T) {
	r := NewRegistry(func() Status { return Status{Masters: []Master{{Name: "a"}}} })
	r.Add(sampleReport(t))
	families, err := r.all.Gather()
	got := ""
	for _, family := range families {
		if strings.HasPrefix(family.GetName(), "pinch_") {
			got += "\n" + family.GetName() + " " + family.GetType().String()
			for _, label := range family.GetMetric()[0].GetLabel() {
				got += " " + label.GetName()
			}
		}
	}
	if err != nil || got != promised {
		t.Errorf("a metric may be added to the list, but none removed or changed; got %v and:%s", err, got)
	}
}
