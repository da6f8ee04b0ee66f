package pyre

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"pinch/internal/value"
)

type testCase struct {
	pattern, template, text string
	flags                   Flags
}

func (c testCase) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `{"pattern":"%x","template":"%x","text":"%x","flags":%d}`, c.pattern, c.template, c.text, c.flags), nil
}

// answer words our result as testdata/oracle.py words Python's.
func (c testCase) answer() string {
	re, err := Compile(c.pattern, c.flags)
	if err != nil {
		return "error: " + err.Error()
	}
	replaced, err := re.Sub(c.template, c.text, 0)
	if err != nil {
		return "error: " + err.Error()
	}
	atStart, _ := re.Match(c.text)
	whole, _ := re.FullMatch(c.text)
	var all []*Match
	_ = re.each(c.text, 0, func(m *Match) { all = append(all, m) })
	var words []string
	for _, m := range append([]*Match{atStart, whole}, all...) {
		words = append(words, spansOf(m))
	}
	for _, part := range []string{replaced, Escape(c.text)} {
		words = append(words, hex.EncodeToString([]byte(part)))
	}
	return strings.Join(words, " ")
}

func spansOf(m *Match) string {
	if m == nil {
		return "-"
	}
	var bounds []string
	for _, span := range m.spans {
		bounds = append(bounds, strconv.Itoa(span.start), strconv.Itoa(span.end))
	}
	return strings.Join(bounds, ",")
}

func compareWithPython(t *testing.T, cases []testCase) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	input, _ := json.Marshal(cases)
	oracle := exec.Command("python3", "testdata/oracle.py")
	oracle.Stdin, oracle.Stderr = bytes.NewReader(input), t.Output()
	output, err := oracle.Output()
	var answers []string
	if err != nil || json.Unmarshal(output, &answers) != nil || len(answers) != len(cases) {
		t.Fatalf("the oracle failed: %v", err)
	}
	for i, c := range cases {
		if got := c.answer(); got != answers[i] {
			t.Errorf("%q (flags %d) to %q in %q:\n got %s\nwant %s", c.pattern, c.flags, c.template, c.text, got, answers[i])
		}
	}
}

func writtenPatterns() []string {
	return strings.Fields(`
		(?P<k>\w+)(=)(?P<v>.*)$ (a)|(?P<n>b)|(c) (?P<q>["']).*?(?P=q) (\w)\1 ^#?\s*(\S+) \Aa|\n\Z $ ^ \b \B x* |a a*? (?i)CAF. (?s).+
		(?i:a)B (?a)\w+ (?x)a#c (?m)^.|.$ (?-i:a)b a{,2} a{2 a{} a{,} {x} a{1}? a++b a?+ (?>a|ab)c (<)?\w+(?(1)>|$) (?P<o>a)?(?(o)b)
		[]a] [^]a] [a\-z] [a-] [[:alpha:]] [\W\d] [^\W\d] [^\s\S] [\D\W] [\b] [a-z-[aeiou]] [\101-\132] \101\0 \x41 \xe9 [é-ü] 😀+ [^😀] a😀b
		(?<=a)b (?<!^)a (?=a) (?!a). a(?#note)+ \#\-\é \d+\.\d+ \s+ \S+ \W
		( ) [ [a a** *a ^* a{3,2} \ \q \1 (a\1) [z-a] [\d-a] [\A] \x4 \400 (?P<1>a) (?P<a>a)(?P<a>b) (?P=x) (?P<a (?P<>a) (?Px) (?<n>a)
		(? (?z) a(?i) (?i (?iz) (?-:a) (?i-i:a) (?#a (?(2)a) (a)(?(1)a|b|c) (?(0)a) \p{L}`)
}

func writtenCases() (cases []testCase) {
	texts := []string{"", "aab abc\nAB <ab> 'x' k=v\r\n# 1.25 {x} a{2\n", "café CAFÉ caf\xe9\xff ٣ ² e\u0301\x1c\u00a0 a😀b😀😀 ]-[:\b A\x00 #-é"}
	for _, pattern := range append(writtenPatterns(), "a b # c\n c", `[ ]\ `, "caf\xe9") {
		for _, flags := range []Flags{0, IgnoreCase | Multiline | DotAll, Verbose | ASCII, Bytes | IgnoreCase | Multiline} {
			for _, text := range texts {
				cases = append(cases, testCase{pattern, `<\g<0>>`, text, flags})
			}
		}
	}
	for _, template := range strings.Fields(`\1\2\3 \g<n>\g<1>0 \n\t\\\.\& $1${n} \0\07\101\351 é\é \4 \10 \g<4> \g<1 \g \g<> \g<a-b> \q \ \777`) {
		cases = append(cases, testCase{`(a)(?P<n>b)?(c)`, template, "abc ac \xff", 0}, testCase{`(a)(?P<n>b)?(c)`, template, "ac", Bytes})
	}
	return append(cases, testCase{`\u00e9\U0001F600`, "", "é😀", 0}, testCase{`\u00e9`, "", "", Bytes})
}

func randomPattern(r *rand.Rand, depth int) string {
	pick := func(choices string) string { all := strings.Split(choices, " "); return all[r.IntN(len(all))] }
	var pattern strings.Builder
	for range 1 + r.IntN(3) {
		switch n := r.IntN(10); {
		case n < 2:
			pattern.WriteString(pick(`^ $ \b \B \A \Z | | (?<=a) (?<!\w)`))
		case n < 4 && depth > 0:
			pattern.WriteString(pick(`( ( (?: (?i: (?= (?! (?>`) + randomPattern(r, depth-1) + ")" + pick("  ?"))
		case n < 5 && depth > 0:
			// A repeated group always consumes: the two engines keep different captures from an empty round.
			pattern.WriteString("(" + pick(`a . \w`) + "(?:" + randomPattern(r, depth-1) + "))" + pick("* + *? {2}"))
		default:
			pattern.WriteString(pick(`a a b B é . \n \w \W \s \d [ab] [^a] [^\Wb] [A-b]`) + pick("   * + ? *? +? ?? {1,2} *+"))
		}
	}
	return pattern.String()
}

func randomCases(count int) (cases []testCase) {
	r := rand.New(rand.NewPCG(1, 2))
	letters := []string{"a", "a", "b", "A", "B", "é", "É", " ", "\n", "1", "\xff"}
	for range count {
		var text strings.Builder
		for range r.IntN(9) {
			text.WriteString(letters[r.IntN(len(letters))])
		}
		flags := []Flags{0, Multiline, IgnoreCase | DotAll, Bytes | Multiline}[r.IntN(4)]
		cases = append(cases, testCase{randomPattern(r, 2), `[\g<0>]`, text.String(), flags})
	}
	return cases
}

func TestAgreesWithPython(t *testing.T) {
	compareWithPython(t, append(writtenCases(), randomCases(1500)...))
}

func TestGroupsAsValues(t *testing.T) {
	re, _ := Compile(`(?P<key>\w)=(\d)?`, 0)
	m, _ := re.Search(" a=")
	got := value.Repr(m.Groups())
	if want := `('a', None)`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFlagsByNameOrNumber(t *testing.T) {
	if flags, err := FlagsOf(value.ListOf("ignorecase", "M", 16)); flags != 26 || err != nil {
		t.Errorf("got %d, %v", flags, err)
	}
	if _, err := FlagsOf(value.Str("sometimes")); err == nil {
		t.Error("an unknown flag was accepted")
	}
}

func TestEndlessBacktrackingIsGivenUp(t *testing.T) {
	re, _ := compile(`(a|aa)+$`, 0, time.Millisecond)
	if _, err := re.Search(strings.Repeat("a", 100) + "b"); !errors.Is(err, errTimeout) {
		t.Errorf("got %v", err)
	}
}

// FuzzSub holds that whatever the translator accepts compiles, and that putting each match back changes no byte.
func FuzzSub(f *testing.F) {
	for _, pattern := range writtenPatterns()[:20] {
		f.Add(pattern, "caf\xe9 a=é\n", uint16(Multiline))
	}
	f.Fuzz(func(t *testing.T, pattern, text string, flags uint16) {
		if _, _, err := translate(pattern, Flags(flags)); err != nil {
			return
		}
		re, err := compile(pattern, Flags(flags), time.Second)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := re.Sub(`\g<0>`, text, 0); got != text && !errors.Is(err, errTimeout) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
