package beacon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// load reports the load averages when one is outside its range, or with onchangeonly when one leaves it.
type load struct {
	ranges       map[string][2]float64
	onChangeOnly bool
	last         map[string]float64
}

func loadSpans() []string { return []string{"1m", "5m", "15m"} }

func newLoad(s settings) (watcher, error) {
	for _, option := range []string{"emitatstartup", "onchangeonly"} {
		if _, ok := s.Get(option).(value.Bool); !ok && s.Has(option) {
			return nil, fmt.Errorf("Configuration for load beacon option %s must be a boolean.", option)
		}
	}
	if !s.Has("averages") {
		return nil, errors.New("Averages configuration is required for load beacon.")
	}
	averages := s.GetDict("averages")
	if !slices.ContainsFunc(loadSpans(), averages.Has) {
		return nil, errors.New("Averages configuration for load beacon must contain 1m, 5m or 15m items.")
	}
	w := &load{ranges: map[string][2]float64{}, onChangeOnly: s.GetBool("onchangeonly")}
	for _, span := range loadSpans() {
		if !averages.Has(span) {
			continue
		}
		bounds, isList := value.Items(averages.Get(span))
		if !isList {
			return nil, errors.New("Averages configuration for load beacon: 1m, 5m and 15m items must be a list of two items.")
		}
		if len(bounds) != 2 {
			return nil, errors.New("Configuration for load beacon: 1m, 5m and 15m items must be a list of two items.")
		}
		low, lowOK := number(bounds[0])
		high, highOK := number(bounds[1])
		if !lowOK || !highOK {
			return nil, errors.New("Configuration for load beacon: 1m, 5m and 15m items must hold numbers.")
		}
		w.ranges[span] = [2]float64{low, high}
	}
	return w, nil
}

func (w *load) poll(ctx context.Context, env *module.Env, emit emitFunc) error {
	averages, err := dictFrom(env.Call(ctx, "status.loadavg"))
	if err != nil {
		return err
	}
	now, data := map[string]float64{}, value.NewDict()
	for _, span := range loadSpans() {
		now[span], _ = number(averages.Get(strings.TrimSuffix(span, "m") + "-min"))
		data.Set(span, now[span])
	}
	if w.last == nil {
		w.last = now
	}
	for span, bounds := range w.ranges {
		// An average that rested on a bound was still inside the range.
		below := now[span] < bounds[0] && (!w.onChangeOnly || w.last[span] >= bounds[0])
		above := now[span] > bounds[1] && (!w.onChangeOnly || w.last[span] <= bounds[1])
		if below || above {
			emit(data)
			break
		}
	}
	w.last = now
	return nil
}
