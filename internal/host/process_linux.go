package host

import (
	"os"
	"strings"
	"sync"
)

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

func processStart(pid int) (string, bool) {
	const stateField, startField = 0, 19
	fields := statFields(pid)
	if len(fields) <= startField || fields[stateField] == "Z" || fields[stateField] == "X" {
		return "", false
	}
	return bootID() + "/" + fields[startField], true
}
