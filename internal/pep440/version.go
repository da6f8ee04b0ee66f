// Package pep440 reads and compares the versions and requirements of Python packages.
package pep440

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

type version struct {
	epoch   int
	release []int
	phase   string // "a", "b" or "rc"; "" if it is no pre-release
	pre     int
	post    int // -1 for none
	dev     int // -1 for none
	local   string
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)` +
		`(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?` +
		`(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?$`)
})

// number reads the digits that end a part of a version.
func number(part string) int {
	n, _ := strconv.Atoi(strings.TrimLeft(part, "-_.postrevd")) // no digits mean 0
	return n
}

// parse reads a version in any of its permitted spellings.
func parse(text string) (version, bool) {
	m := versionPattern().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return version{}, false
	}
	v := version{epoch: number(m[1]), pre: number(m[4]), post: -1, dev: -1, local: m[7]}
	for part := range strings.SplitSeq(m[2], ".") {
		v.release = append(v.release, number(part))
	}
	if m[3] != "" {
		if v.phase = m[3][:1]; v.phase != "a" && v.phase != "b" {
			v.phase = "rc"
		}
	}
	if m[5] != "" {
		v.post = number(m[5])
	}
	if m[6] != "" {
		v.dev = number(m[6])
	}
	return v, true
}

// Compare orders two versions. Text that is not a version comes first.
func Compare(a, b string) int {
	v, validV := parse(a)
	w, validW := parse(b)
	switch {
	case validV && validW:
		return cmp.Or(v.comparePublic(w), slices.CompareFunc(localParts(v.local), localParts(w.local), compareLocalPart))
	case validV:
		return 1
	case validW:
		return -1
	}
	return strings.Compare(a, b)
}

// padded returns the first n numbers of the release, with zeros where it has fewer.
func (v version) padded(n int) []int {
	numbers := make([]int, n)
	copy(numbers, v.release)
	return numbers
}

func (v version) compareRelease(w version) int {
	n := max(len(v.release), len(w.release))
	return cmp.Or(cmp.Compare(v.epoch, w.epoch), slices.Compare(v.padded(n), w.padded(n)))
}

func (v version) comparePublic(w version) int {
	return cmp.Or(v.compareRelease(w), slices.Compare(v.stage(), w.stage()))
}

// stage orders the versions of one release: dev, a, b, rc, final, post.
func (v version) stage() []int {
	phase, dev := slices.Index([]string{"a", "b", "rc", ""}, v.phase), v.dev
	if dev < 0 {
		dev = math.MaxInt
	} else if v.phase == "" && v.post < 0 {
		phase = -1
	}
	return []int{phase, v.pre, v.post, dev}
}

func (v version) early() bool { return v.phase != "" || v.dev >= 0 }

func localParts(local string) []string {
	return strings.FieldsFunc(local, func(r rune) bool { return strings.ContainsRune("-_.", r) })
}

func compareLocalPart(a, b string) int {
	m, errA := strconv.Atoi(a)
	n, errB := strconv.Atoi(b)
	switch {
	case errA == nil && errB == nil:
		return cmp.Compare(m, n)
	case errA == nil:
		return 1
	case errB == nil:
		return -1
	}
	return strings.Compare(a, b)
}
