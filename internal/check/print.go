package check

import (
	"fmt"
	"slices"
	"strings"
)

// shownPlaces is how many places of one finding the short summary has.
const shownPlaces = 3

func (s Status) heading() string {
	switch s {
	case Unsupported:
		return "Will not work under Pinch"
	case Fallback:
		return "Needs python_fallback and an installed Salt"
	case Unknown:
		return "Not in Pinch, Salt or this tree: from an extension or another tree, or misspelt"
	case Python:
		return "Needs Python on the host"
	case Differs:
		return "Acts differently under Pinch"
	case Windows:
		return "Only on Windows: run this check with Pinch's Windows build"
	case Unseen:
		return "Not checked"
	default:
		return "Built into Pinch"
	}
}

// Summary words a concluded report. Unless it is to be full, it cuts long lists of places, and only counts what is
// native without a reservation.
func (r *Report) Summary(full bool) string {
	var text strings.Builder
	var failing []string
	for _, status := range Statuses() {
		findings := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Status != status })
		if len(findings) == 0 {
			continue
		}
		fmt.Fprintf(&text, "%s (%s): %s\n", status.heading(), status, countKinds(findings))
		for _, f := range findings {
			if full || status != Native || f.Detail != "" {
				f.write(&text, full)
			}
		}
		text.WriteString("\n")
		if slices.Contains(r.FailOn, status) {
			failing = append(failing, fmt.Sprintf("%d %s", len(findings), status))
		}
	}
	if r.Passed {
		fmt.Fprintf(&text, "Passed. Read %s.\n", counted(r.Files, "file"))
	} else {
		fmt.Fprintf(&text, "Failed: %s. Read %s.\n", strings.Join(failing, ", "), counted(r.Files, "file"))
	}
	return text.String()
}

func (f Finding) write(text *strings.Builder, full bool) {
	fmt.Fprintf(text, "  %s %s", f.Kind, f.Name)
	if f.Detail != "" {
		text.WriteString(": " + f.Detail)
	}
	text.WriteString("\n")
	for i, place := range f.Places {
		switch {
		case !full && i == shownPlaces:
			fmt.Fprintf(text, "      and %d more\n", len(f.Places)-i)
			return
		case place.Line > 0:
			fmt.Fprintf(text, "      %s:%d\n", place.File, place.Line)
		case place.File != "":
			fmt.Fprintf(text, "      %s\n", place.File)
		}
	}
}

// countKinds takes findings that are sorted by kind.
func countKinds(findings []Finding) string {
	var counts []string
	start := 0
	for i, f := range findings {
		if i+1 == len(findings) || findings[i+1].Kind != f.Kind {
			counts, start = append(counts, counted(i+1-start, f.Kind)), i+1
		}
	}
	return strings.Join(counts, ", ")
}

func counted(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
