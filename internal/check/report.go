package check

import (
	"cmp"
	"slices"
)

// Status says what a finding means for a switch.
type Status string

// The statuses.
const (
	Unsupported Status = "unsupported" // fails under Pinch, even with the fallback
	Fallback    Status = "fallback"    // needs python_fallback
	Unknown     Status = "unknown"     // in neither Pinch, Salt nor the tree
	Python      Status = "python"      // needs an interpreter
	Differs     Status = "differs"     // works, and not as in Salt
	Windows     Status = "windows"     // only the Windows build can judge it
	Unseen      Status = "unseen"      // could not be read without running it
	Native      Status = "native"
)

// Statuses lists them all, the gravest first.
func Statuses() []Status {
	return []Status{Unsupported, Fallback, Unknown, Python, Differs, Windows, Unseen, Native}
}

// Place is a line of a file. The line is 0 if it is not known.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Finding is one verdict, with all the places that it holds for.
type Finding struct {
	Status Status  `json:"status"`
	Kind   string  `json:"kind"`
	Name   string  `json:"name"`
	Detail string  `json:"detail"`
	Places []Place `json:"places"`
}

// Report is the outcome of a check. Its JSON is the output of --out=json.
type Report struct {
	Version  int       `json:"version"`
	Passed   bool      `json:"passed"`
	FailOn   []Status  `json:"fail_on"`
	Files    int       `json:"files"`
	Findings []Finding `json:"findings"`

	places map[verdict][]Place
}

type verdict struct {
	status             Status
	kind, name, detail string
}

// NewReport returns a report without findings.
func NewReport() *Report { return &Report{Version: 1, places: map[verdict][]Place{}} }

func (r *Report) add(at Place, status Status, kind, name, detail string) {
	v := verdict{status, kind, asJinja(name), detail}
	r.places[v] = append(r.places[v], at)
}

// Conclude sorts the findings, and passes the report unless one has a status in failOn.
func (r *Report) Conclude(failOn []Status) {
	r.Passed, r.FailOn, r.Findings = true, failOn, []Finding{}
	for v, places := range r.places {
		slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
		r.Findings = append(r.Findings, Finding{v.status, v.kind, v.name, v.detail, slices.Compact(places)})
		r.Passed = r.Passed && !slices.Contains(failOn, v.status)
	}
	order := Statuses()
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Detail, b.Detail))
	})
}
