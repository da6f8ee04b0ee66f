//go:build linux

package lab

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
)

// Usage is what a Pinch daemon holds at one moment.
type Usage struct {
	// Anonymous is the resident memory that no file backs, in KiB. Unlike PSS, it does not move with the workers
	// that share the binary.
	Anonymous               int
	Goroutines, Descriptors int
}

// MetricsAddress returns a value for metrics_address.
func MetricsAddress(t testing.TB) string { return fmt.Sprint("127.0.0.1:", FreePort(t)) }

// Usage measures a daemon that serves its metrics at an address.
func (p *Process) Usage(t testing.TB, metricsAddress string) Usage {
	t.Helper()
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.PID()))
	must(t, err)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	must(t, err)

	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}, Timeout: Patience}
	response, err := client.Get("http://" + metricsAddress + "/metrics")
	must(t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	must(t, err)
	return Usage{figure(t, status, "RssAnon:"), figure(t, metrics, "go_goroutines "), len(descriptors)}
}

func figure(t testing.TB, text []byte, name string) int {
	t.Helper()
	_, rest, found := strings.Cut(string(text), "\n"+name)
	if !found {
		t.Fatalf("no %s in:\n%s", name, text)
	}
	number, err := strconv.Atoi(strings.Fields(rest)[0])
	must(t, err)
	return number
}
