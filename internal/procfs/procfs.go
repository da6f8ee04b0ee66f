// Package procfs reads what Linux says about itself and its processes under /proc.
package procfs

import (
	"os"
	"strconv"
	"strings"

	"pinch/internal/systool"
)

// Read returns the text of a file under /proc, such as "net/dev".
func Read(name string) (string, error) {
	data, err := os.ReadFile("/proc/" + name)
	return string(data), err
}

// Row is the words of a line.
type Row []string

// Word returns a word, or "" if the row is too short.
func (r Row) Word(i int) string {
	if i < 0 || i >= len(r) {
		return ""
	}
	return r[i]
}

// Int returns a word as a number, or 0 if it is none: older kernels have fewer columns.
func (r Row) Int(i int) int64 {
	n, _ := strconv.ParseInt(r.Word(i), 10, 64)
	return n
}

// After returns the word that follows another, or "".
func (r Row) After(word string) string {
	for i, w := range r {
		if w == word {
			return r.Word(i + 1)
		}
	}
	return ""
}

// Seconds converts a word that counts clock ticks. The kernel shows 100 to a second, whatever its own rate is.
func (r Row) Seconds(i int) float64 { return float64(r.Int(i)) / 100 }

// Split returns the words of each line that has any.
func Split(text string) []Row {
	var rows []Row
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			rows = append(rows, words)
		}
	}
	return rows
}

// Rows splits a file under /proc.
func Rows(name string) ([]Row, error) {
	text, err := Read(name)
	return Split(text), err
}

// Table reads a file such as "meminfo", whose lines start with a name, and returns the rest of each line by name.
func Table(name string) (map[string]Row, error) {
	rows, err := Rows(name)
	table := map[string]Row{}
	for _, row := range rows {
		table[strings.TrimSuffix(row[0], ":")] = row[1:]
	}
	return table, err
}

// Devices returns a row for each network interface: its name, eight counters of what it received, and eight of what it sent.
func Devices() ([]Row, error) {
	text, err := Read("net/dev")
	var rows []Row
	for line := range strings.Lines(text) {
		if name, counters, ok := strings.Cut(line, ":"); ok {
			rows = append(rows, strings.Fields(name+" "+counters))
		}
	}
	return rows, err
}

// Mount is a mounted file system.
type Mount struct{ Device, Path, Type, Options string }

// Mounts lists the file systems that this process sees.
func Mounts() ([]Mount, error) {
	text, err := Read("self/mounts")
	var mounts []Mount
	for line := range strings.Lines(text) {
		row := Row(strings.Split(line, " ")) // the device may be empty
		mounts = append(mounts, Mount{systool.Unescape(row[0]), systool.Unescape(row.Word(1)), row.Word(2), row.Word(3)})
	}
	return mounts, err
}

// Space is the size of a file system in bytes. Available is the part of Free that any user may fill.
type Space struct{ Total, Free, Available int64 }
