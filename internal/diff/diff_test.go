package diff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// randomPair returns a text and an edit of it. Few distinct lines make ties, and many lines make some popular.
func randomPair(r *rand.Rand) [2]string {
	kinds, rarity := 2+r.IntN(120), 2+r.IntN(30)
	line := func() string { return fmt.Sprintln(r.IntN(1 + r.IntN(kinds))) }
	var before, after strings.Builder
	for range r.IntN([]int{6, 40, 400}[r.IntN(3)]) {
		next := line()
		before.WriteString(next)
		if r.IntN(rarity) > 0 {
			after.WriteString(next)
		}
		if r.IntN(rarity) == 0 {
			after.WriteString(line())
		}
	}
	return [2]string{before.String(), after.String()}
}

func TestAgreesWithDifflib(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	pairs := [][2]string{{"", ""}, {"", "a\n"}, {"a\n", ""}, {"a", "a\n"}, {"a\r\nb", "a\nc"}, {"a\n", "a\n"}}
	r := rand.New(rand.NewPCG(3, 4))
	for range 600 {
		pairs = append(pairs, randomPair(r))
	}
	input, _ := json.Marshal(pairs)
	oracle := exec.Command("python3", "testdata/oracle.py")
	oracle.Stdin, oracle.Stderr = bytes.NewReader(input), t.Output()
	output, err := oracle.Output()
	var diffs []string
	if err != nil || json.Unmarshal(output, &diffs) != nil || len(diffs) != len(pairs) {
		t.Fatalf("the oracle failed: %v", err)
	}
	for i, pair := range pairs {
		if got := Unified(Lines(pair[0]), Lines(pair[1]), "", ""); got != diffs[i] {
			t.Fatalf("%q to %q:\n got %q\nwant %q", pair[0], pair[1], got, diffs[i])
		}
	}
}

func BenchmarkEveryFifthLineChanged(b *testing.B) {
	before, after := make([]string, 400_000), make([]string, 400_000)
	for i := range before {
		if before[i], after[i] = fmt.Sprintln(i), fmt.Sprintln(i); i%5 == 0 {
			after[i] = "x" + after[i]
		}
	}
	for b.Loop() {
		Unified(before, after, "", "")
	}
}
