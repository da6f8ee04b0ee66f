package run_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"

	"pinch/internal/value"
)

const statesPerSLS = 20

// chain returns high data in which state i has the requisite that link gives it, if any.
func chain(length int, link func(i int) (keyword, kind, target string)) *value.Dict {
	high := value.NewDict()
	for i := range length {
		args := value.ListOf("change", value.DictOf("name", fmt.Sprint("name", i)), value.DictOf("order", 10000+i))
		if keyword, kind, target := link(i); i < length-statesPerSLS {
			args.Append(value.DictOf(keyword, value.ListOf(value.DictOf(kind, target))))
		}
		high.Set(fmt.Sprint("id", i), value.DictOf("fake", args, "__sls__", fmt.Sprint("sls", i/statesPerSLS), "__env__", "base"))
	}
	return high
}

func next(keyword, prefix string) func(int) (string, string, string) {
	return func(i int) (string, string, string) { return keyword, "fake", fmt.Sprint(prefix, i+1) }
}

func nextSLS(keyword string) func(int) (string, string, string) {
	return func(i int) (string, string, string) { return keyword, "sls", fmt.Sprint("sls", i/statesPerSLS+1) }
}

// TestLongChainNeedsNoDeepStack starts at the end of a chain, as state.sls_id does. Recursion would crash it.
func TestLongChainNeedsNoDeepStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	const length = 5000
	runner, plan := newWorld(t).prepare(t, chain(length, next("require", "id")))
	if got, want := runner.ID(t.Context(), plan, "id0").Len(), length-statesPerSLS+1; got != want {
		t.Errorf("%d states ran, want %d", got, want)
	}
}

// BenchmarkChain compiles and runs chains. The figures per state stay level if the cost is linear.
func BenchmarkChain(b *testing.B) {
	for _, shape := range []struct {
		name string
		link func(int) (string, string, string)
	}{
		{"require-id", next("require", "id")},
		{"require-name", next("require", "name")},
		{"require-sls", nextSLS("require")},
		{"watch-id", next("watch", "id")},
		{"watch-name", next("watch", "name")},
		{"watch-sls", nextSLS("watch")},
		{"watch_in-name", next("watch_in", "name")},
		{"listen-id", next("listen", "id")},
	} {
		for _, length := range []int{2000, 20000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, length), func(b *testing.B) {
				var before, after runtime.MemStats
				var allocated uint64
				for b.Loop() {
					b.StopTimer()
					w, high := newWorld(b), chain(length, shape.link)
					runtime.ReadMemStats(&before)
					b.StartTimer()
					runner, plan := w.prepare(b, high)
					if ran := runner.All(b.Context(), plan).Len(); ran < length {
						b.Fatalf("only %d states ran", ran)
					}
					runtime.ReadMemStats(&after)
					allocated += after.TotalAlloc - before.TotalAlloc
				}
				states := float64(b.N * length)
				b.ReportMetric(float64(b.Elapsed().Microseconds())/states, "µs/state")
				b.ReportMetric(float64(allocated)/states, "B/state")
			})
		}
	}
}
