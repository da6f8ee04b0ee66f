// Package pyre matches regular expressions of Python's dialect, by translating them for regexp2.
//
// A byte that is not valid UTF-8 counts as one character and is never rewritten.
// The only error that matching gives is that of its time limit.
package pyre

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
)

// timeLimit ends one search that backtracks without end, which in Python would hang the job.
const timeLimit = 30 * time.Second

// maxGrowth bounds what replacing adds to a text, which can be the text's length times the replacement's.
const maxGrowth = 128 << 20

// errTimeout says that a search was given up.
var errTimeout = errors.New("the regular expression takes too long to match")

// Error is Python's re.error: a fault in a pattern or a replacement template.
type Error struct {
	Message  string
	Position int // in characters
}

func (e *Error) Error() string { return fmt.Sprintf("%s at position %d", e.Message, e.Position) }

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	bytes   bool
	names   []string // by group number; "" for a group without one

	anywhere, atStart, whole, advancing program
}

// program compiles one form of the pattern when it is first needed.
type program func() (*regexp2.Regexp, error)

// Compile is re.compile. A bad pattern gives an *Error.
func Compile(pattern string, flags Flags) (*Regexp, error) { return compile(pattern, flags, timeLimit) }

func compile(pattern string, flags Flags, limit time.Duration) (*Regexp, error) {
	translated, names, err := translate(pattern, flags)
	if err != nil {
		return nil, err
	}
	form := func(before, after string) program {
		return sync.OnceValues(func() (*regexp2.Regexp, error) {
			compiled, err := regexp2.Compile(before+"(?:"+translated+")"+after, regexp2.None)
			if err != nil {
				return nil, &Error{Message: "unsupported construct"}
			}
			compiled.MatchTimeout = limit
			return compiled, nil
		})
	}
	re := &Regexp{
		pattern: pattern, bytes: flags&Bytes != 0, names: names,
		anywhere: form("", ""), atStart: form(`\A`, ""), whole: form(`\A`, `\z`), advancing: form("", `(?!\G)`),
	}
	if _, err := re.anywhere(); err != nil {
		return nil, err
	}
	return re, nil
}

// String returns the pattern as it was given.
func (re *Regexp) String() string { return re.pattern }

// NumGroups returns the number of capturing groups.
func (re *Regexp) NumGroups() int { return len(re.names) - 1 }

// Search returns the first match anywhere in text, or nil.
func (re *Regexp) Search(text string) (*Match, error) {
	return re.find(re.anywhere, newSubject(text, re.bytes), 0)
}

// Match returns the match at the start of text, or nil.
func (re *Regexp) Match(text string) (*Match, error) {
	return re.find(re.atStart, newSubject(text, re.bytes), 0)
}

// FullMatch returns the match of all of text, or nil.
func (re *Regexp) FullMatch(text string) (*Match, error) {
	return re.find(re.whole, newSubject(text, re.bytes), 0)
}

// Contains reports whether Search finds a match.
func (re *Regexp) Contains(text string) (bool, error) {
	m, err := re.Search(text)
	return m != nil, err
}

// each visits the first count matches; 0 means all, and a negative count none.
func (re *Regexp) each(text string, count int, visit func(*Match)) error {
	in := newSubject(text, re.bytes)
	next, from := re.anywhere, 0
	for n := 0; count == 0 || n < count; n++ {
		m, err := re.find(next, in, from)
		if m == nil {
			return err
		}
		visit(m)
		// After an empty match, Python looks for a longer one at the same place before it moves on.
		next, from = re.anywhere, m.endChar
		if m.spans[0].start == m.spans[0].end {
			next = re.advancing
		}
	}
	return nil
}

func (re *Regexp) find(form program, in *subject, from int) (*Match, error) {
	compiled, err := form()
	if err != nil {
		return nil, err
	}
	found, err := compiled.FindRunesMatchStartingAt(in.chars, from)
	if err != nil {
		// regexp2's own error quotes the whole text, which may be secret.
		return nil, errTimeout
	}
	if found == nil {
		return nil, nil
	}
	m := &Match{re: re, text: in.text, spans: make([]span, len(re.names)), endChar: found.Index + found.Length}
	for n := range m.spans {
		m.spans[n] = span{-1, -1}
		if group := found.GroupByNumber(n); group != nil && len(group.Captures) > 0 {
			m.spans[n] = span{in.offset(group.Index), in.offset(group.Index + group.Length)}
		}
	}
	return m, nil
}

// Sub is re.sub with a template, in which \1 and \g<name> stand for groups. A count of 0 replaces every match.
func (re *Regexp) Sub(template, text string, count int) (string, error) {
	replaced, _, err := re.SubN(template, text, count)
	return replaced, err
}

// SubN is Sub that also returns the number of replacements.
func (re *Regexp) SubN(template, text string, count int) (string, int, error) {
	parts, err := re.parseTemplate(template)
	if err != nil {
		return "", 0, err
	}
	return re.subFunc(parts.expand, text, count)
}

// subFunc is re.subn with a function, whose result is taken literally.
func (re *Regexp) subFunc(replace func(*Match) string, text string, count int) (string, int, error) {
	var out strings.Builder
	done, n, tooLong := 0, 0, false
	err := re.each(text, count, func(m *Match) {
		if tooLong = tooLong || out.Len()-done > maxGrowth; tooLong {
			return
		}
		out.WriteString(text[done:m.spans[0].start])
		out.WriteString(replace(m))
		done = m.spans[0].end
		n++
	})
	if err != nil {
		return "", 0, err
	}
	if tooLong {
		return "", 0, fmt.Errorf("what the replacements add exceeds the limit of %d bytes", maxGrowth)
	}
	if n == 0 {
		return text, 0, nil
	}
	out.WriteString(text[done:])
	return out.String(), n, nil
}

// Escape is re.escape.
func Escape(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", b) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(b)
	}
	return out.String()
}
