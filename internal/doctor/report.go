package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const (
	statusOK      = "ok"
	statusWarning = "warning"
	statusFailed  = "failed"
	statusSkipped = "skipped"

	jsonVersion = 1
)

// Finding is the verdict of one check.
type Finding struct {
	Check   string `json:"check"`
	Master  string `json:"master,omitempty"`
	Status  string `json:"status"`
	Message string `json:"message"`
	Advice  string `json:"advice,omitempty"`
}

func ok(check, message string) Finding {
	return Finding{Check: check, Status: statusOK, Message: message}
}

func skipped(check, message string) Finding {
	return Finding{Check: check, Status: statusSkipped, Message: message}
}

func warning(check, message, advice string) Finding {
	return Finding{Check: check, Status: statusWarning, Message: message, Advice: advice}
}

func failed(check, message, advice string) Finding {
	return Finding{Check: check, Status: statusFailed, Message: message, Advice: advice}
}

// asRootOr keeps a user who may not look from being told to mend what is not broken.
func asRootOr(err error, advice string) string {
	if errors.Is(err, fs.ErrPermission) {
		return "Run 'pinch doctor' as root, or as an administrator."
	}
	return advice
}

// Report holds the findings about the host, and then those about each master.
type Report []Finding

// Healthy reports whether no check failed.
func (r Report) Healthy() bool { return len(r.failures()) == 0 }

func (r Report) failures() []string {
	var checks []string
	for _, finding := range r {
		if finding.Status == statusFailed && !slices.Contains(checks, finding.Check) {
			checks = append(checks, finding.Check)
		}
	}
	return checks
}

// Text is the report for a person.
func (r Report) Text() string {
	var text strings.Builder
	text.WriteString("This host\n")
	master := ""
	for _, finding := range r {
		if finding.Master != master {
			master = finding.Master
			fmt.Fprintf(&text, "\nMaster %s\n", master)
		}
		status := finding.Status
		if status == statusFailed {
			status = "FAILED"
		}
		fmt.Fprintf(&text, "  %-8s %-13s %s\n", status, finding.Check, finding.Message)
		if finding.Advice != "" {
			fmt.Fprintf(&text, "%25s%s\n", "", finding.Advice)
		}
	}
	if r.Healthy() {
		return text.String() + "\nNo check failed.\n"
	}
	return text.String() + "\nFailed: " + strings.Join(r.failures(), ", ") + ".\n"
}

// JSON is the report for a program.
func (r Report) JSON() (string, error) {
	text, err := json.MarshalIndent(struct {
		Version int    `json:"version"`
		Healthy bool   `json:"healthy"`
		Checks  Report `json:"checks"`
	}{jsonVersion, r.Healthy(), r}, "", "    ")
	return string(text) + "\n", err
}
