//go:build bench && linux

package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// report collects each side's figures, by row.
type report struct {
	rows []*row
}

type row struct {
	work, unit string
	target     float64 // the least ratio that will do, or 0
	figures    map[string]float64
}

func (r *report) add(side *side, work, unit string, target, figure float64) {
	i := slices.IndexFunc(r.rows, func(known *row) bool { return known.work == work })
	if i < 0 {
		i, r.rows = len(r.rows), append(r.rows, &row{work, unit, target, map[string]float64{}})
	}
	r.rows[i].figures[side.name] = figure
}

func (r *report) String() string {
	var table strings.Builder
	table.WriteString("| Work | Python | Pinch | Ratio | Target |\n|---|---|---|---|---|\n")
	for _, row := range r.rows {
		ratio, target := "", ""
		if python, pinch := row.figures["python"], row.figures["pinch"]; python > 0 && pinch > 0 {
			ratio = rounded(python/pinch) + "x"
			if row.target > 0 {
				target = fmt.Sprintf("%gx", row.target)
			}
			if python/pinch < row.target {
				target += ", MISSED"
			}
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s |\n", row.work, row.cell("python"), row.cell("pinch"), ratio, target)
	}
	return table.String()
}

func (r *row) cell(side string) string {
	if figure, measured := r.figures[side]; measured {
		return rounded(figure) + " " + r.unit
	}
	return ""
}

func rounded(figure float64) string {
	switch {
	case figure < 1:
		return fmt.Sprintf("%.2f", figure)
	case figure < 20:
		return fmt.Sprintf("%.1f", figure)
	}
	return fmt.Sprintf("%.0f", figure)
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func median(runs int, measure func() float64) float64 {
	figures := make([]float64, runs)
	for i := range figures {
		figures[i] = measure()
	}
	slices.Sort(figures)
	return figures[runs/2]
}
