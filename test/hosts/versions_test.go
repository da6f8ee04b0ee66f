//go:build linux && hosts

package hosts_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"pinch/pkgmgr"
	"pinch/test/internal/testhost"
)

// TestVersionOrder has dpkg and rpm themselves judge pairs of versions that are alike enough to be hard.
func TestVersionOrder(t *testing.T) {
	h := testhost.Boot(t, testhost.Options{Root: testhost.Rocky})
	for _, judge := range []struct {
		name    string
		pairs   int
		pieces  string
		compare func(a, b string) int
		script  string // prints -1, 0 or 1 for each line of /pairs
	}{
		{"dpkg", 1500, "0 1 2 9 10 007 99999999999999999999 a b Z rc . . + ~ ~", pkgmgr.CompareDeb, `
			while read a b; do
				if dpkg --compare-versions $a lt $b; then echo -1; elif dpkg --compare-versions $a gt $b; then echo 1; else echo 0; fi
			done </pairs`},
		{"rpm", 20000, "0 1 2 9 10 007 99999999999999999999 a b Z rc . . _ + ~ ^", pkgmgr.CompareRPM, `
			rpm --eval '%{lua: for line in io.lines("/pairs") do
				local a, b = line:match("(%S+) (%S+)")
				print(rpm.vercmp(a, b) .. " ")
			end}'`},
	} {
		t.Run(judge.name, func(t *testing.T) {
			pairs := versionPairs(judge.pairs, strings.Fields(judge.pieces), judge.name == "dpkg")
			var input strings.Builder
			for _, pair := range pairs {
				fmt.Fprintln(&input, pair[0], pair[1])
			}
			h.WriteFile(t, "/pairs", input.String(), 0o644)
			verdicts := strings.Fields(h.Run(t, judge.script))
			if len(verdicts) != len(pairs) {
				t.Fatalf("%d verdicts on %d pairs: %.20q", len(verdicts), len(pairs), verdicts)
			}
			for i, pair := range pairs {
				if got := strconv.Itoa(judge.compare(pair[0], pair[1])); got != verdicts[i] {
					t.Errorf("%s against %s gives %s, want %s", pair[0], pair[1], got, verdicts[i])
				}
			}
		})
	}
}

// versionPairs returns versions that share a beginning. With mixReleases one of a pair may lack a release.
func versionPairs(count int, pieces []string, mixReleases bool) [][2]string {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int) (text string) {
		for range random.IntN(most + 1) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	epochs := []string{"", "", "", "", "", "", "", "", "", "0:", "1:", "10:"}
	pairs := make([][2]string, count)
	for i := range pairs {
		stem, hasRelease := "1"+some(3), random.IntN(2) == 0
		for side := range pairs[i] {
			pairs[i][side] = epochs[random.IntN(len(epochs))] + stem + some(2)
			if hasRelease && (!mixReleases || random.IntN(4) > 0) {
				pairs[i][side] += "-" + strconv.Itoa(random.IntN(2)) + some(2)
			}
		}
	}
	return pairs
}
