package pkgmgr

import (
	"cmp"
	"strings"
)

// CompareDeb orders two versions of a Debian package as dpkg does. It returns -1, 0 or 1.
func CompareDeb(a, b string) int {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	if a == "" || b == "" {
		return cmp.Compare(len(a), len(b)) // no version comes before any
	}
	x, y := splitVersion(a), splitVersion(b)
	return cmp.Or(compareNumbers(x.epoch, y.epoch), compareDebPart(x.upstream, y.upstream), compareDebPart(x.release, y.release))
}

// CompareRPM orders two versions of an RPM package as rpm does when it checks a dependency: releases count only if
// both versions have one. It returns -1, 0 or 1.
func CompareRPM(a, b string) int {
	x, y := splitVersion(a), splitVersion(b)
	order := cmp.Or(compareNumbers(x.epoch, y.epoch), compareRPMPart(x.upstream, y.upstream))
	if order != 0 || x.release == "" || y.release == "" {
		return order
	}
	return compareRPMPart(x.release, y.release)
}

// version is [epoch:]upstream[-release].
type version struct{ epoch, upstream, release string }

func splitVersion(text string) version {
	v := version{upstream: text}
	if epoch, rest := span(text, isDigit); strings.HasPrefix(rest, ":") {
		v.epoch, v.upstream = epoch, rest[1:]
	}
	if i := strings.LastIndexByte(v.upstream, '-'); i >= 0 {
		v.upstream, v.release = v.upstream[:i], v.upstream[i+1:]
	}
	return v
}

// compareDebPart takes turns between text and numbers.
func compareDebPart(a, b string) int {
	notDigit := func(c byte) bool { return !isDigit(c) }
	for a != "" || b != "" {
		var textA, textB, numberA, numberB string
		textA, a = span(a, notDigit)
		textB, b = span(b, notDigit)
		for i := range max(len(textA), len(textB)) {
			if order := cmp.Compare(debRank(textA, i), debRank(textB, i)); order != 0 {
				return order
			}
		}
		numberA, a = span(a, isDigit)
		numberB, b = span(b, isDigit)
		if order := compareNumbers(numberA, numberB); order != 0 {
			return order
		}
	}
	return 0
}

// debRank puts a tilde before the end of the text, that before letters, and those before all else.
func debRank(text string, i int) int {
	switch {
	case i >= len(text):
		return 0
	case text[i] == '~':
		return -1
	case isLetter(text[i]):
		return int(text[i])
	}
	return 256 + int(text[i])
}

// The kinds of segment in an RPM version, from oldest to newest.
const (
	rpmTilde = iota
	rpmEnd
	rpmCaret
	rpmWord
	rpmNumber
)

func compareRPMPart(a, b string) int {
	for {
		kindA, textA, restA := nextRPMSegment(a)
		kindB, textB, restB := nextRPMSegment(b)
		order := strings.Compare(textA, textB)
		if kindA == rpmNumber {
			order = compareNumbers(textA, textB)
		}
		if order = cmp.Or(cmp.Compare(kindA, kindB), order); order != 0 || kindA == rpmEnd {
			return order
		}
		a, b = restA, restB
	}
}

func nextRPMSegment(text string) (kind int, segment, rest string) {
	_, text = span(text, func(c byte) bool { return !isDigit(c) && !isLetter(c) && c != '~' && c != '^' })
	switch {
	case text == "":
		return rpmEnd, "", ""
	case text[0] == '~':
		return rpmTilde, "", text[1:]
	case text[0] == '^':
		return rpmCaret, "", text[1:]
	case isDigit(text[0]):
		segment, rest = span(text, isDigit)
		return rpmNumber, segment, rest
	}
	segment, rest = span(text, isLetter)
	return rpmWord, segment, rest
}

// compareNumbers orders digits of any length. No digits are zero.
func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// span splits text where its bytes stop fitting.
func span(text string, fits func(byte) bool) (head, rest string) {
	i := 0
	for i < len(text) && fits(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
