package py

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsSpace reports whether Python counts r as whitespace.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

// Upper is s.upper().
func Upper(s string) string { return strings.ReplaceAll(strings.ToUpper(s), "ß", "SS") }

// Lower is s.lower().
func Lower(s string) string {
	if !strings.Contains(s, "Σ") && !strings.Contains(s, "İ") {
		return strings.ToLower(s)
	}
	return recase(s, func(int, rune, bool) int { return unicode.LowerCase })
}

// recase puts each character in the case that choose picks from its offset and from whether a letter precedes it.
func recase(s string, choose func(offset int, r rune, inWord bool) int) string {
	var b strings.Builder
	inWord := false
	for offset, r := range s {
		switch to := choose(offset, r, inWord); {
		case r == 'ß' && to == unicode.UpperCase:
			b.WriteString("SS")
		case r == 'ß' && to == unicode.TitleCase:
			b.WriteString("Ss")
		case r == 'İ' && to == unicode.LowerCase:
			b.WriteString("i\u0307")
		case r == 'Σ' && to == unicode.LowerCase && inWord && !startsCased(s[offset+len("Σ"):]):
			b.WriteRune('ς')
		default:
			b.WriteRune(unicode.To(to, r))
		}
		inWord = isCased(r)
	}
	return b.String()
}

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

func startsCased(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return isCased(r)
}

func caseIf(condition bool, to int) int {
	if condition {
		return to
	}
	return unicode.LowerCase
}

func title(s string) string {
	return recase(s, func(_ int, _ rune, inWord bool) int { return caseIf(!inWord, unicode.TitleCase) })
}

func caseConversion(name string) func(string) string {
	switch name {
	case "lower":
		return Lower
	case "upper":
		return Upper
	case "title":
		return title
	case "casefold":
		return func(s string) string { return strings.ToLower(Upper(s)) }
	case "capitalize":
		return func(s string) string {
			return recase(s, func(offset int, _ rune, _ bool) int { return caseIf(offset == 0, unicode.TitleCase) })
		}
	case "swapcase":
		return func(s string) string {
			return recase(s, func(_ int, r rune, _ bool) int { return caseIf(unicode.IsLower(r), unicode.UpperCase) })
		}
	}
	return nil
}

func characterTest(name string) func(string) bool {
	switch name {
	case "isalpha":
		return allOf(unicode.IsLetter, false)
	case "isalnum":
		return allOf(isAlphanumeric, false)
	case "isdecimal":
		return allOf(unicode.IsDigit, false)
	case "isdigit":
		return allOf(func(r rune) bool {
			return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
		}, false)
	case "isnumeric":
		return allOf(unicode.IsNumber, false)
	case "isspace":
		return allOf(IsSpace, false)
	case "isascii":
		return allOf(func(r rune) bool { return r < utf8.RuneSelf }, true)
	case "isprintable":
		return allOf(unicode.IsPrint, true)
	case "isidentifier":
		return func(s string) bool {
			first, _ := utf8.DecodeRuneInString(s)
			return !unicode.IsNumber(first) && allOf(IsWord, false)(s)
		}
	case "islower":
		return unchangedBy(Lower)
	case "isupper":
		return unchangedBy(Upper)
	case "istitle":
		return unchangedBy(title)
	}
	return nil
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// IsWord reports whether r is in the class \w of Python's regular expressions.
func IsWord(r rune) bool { return r == '_' || isAlphanumeric(r) }

func allOf(test func(rune) bool, ifEmpty bool) func(string) bool {
	return func(s string) bool {
		return (ifEmpty || s != "") && !strings.ContainsFunc(s, func(r rune) bool { return !test(r) })
	}
}

func unchangedBy(convert func(string) string) func(string) bool {
	return func(s string) bool { return strings.ContainsFunc(s, isCased) && convert(s) == s }
}
