//go:build unix

package pypath

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func enterTree(t *testing.T) {
	t.Chdir(t.TempDir())
	const script = `mkdir -p a/b; touch a/f; ln -s a/b down; ln -s "$PWD/a" whole; ln -s ../none a/broken; ln -s b a/side`
	if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestAgreesWithPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	oracle := Abs("testdata/oracle.py")
	enterTree(t)
	t.Setenv("WORD", "w")
	paths := strings.Split(" / /// /x a//b/ ./a/. /../x down/.. down/../f whole/side/x a/broken none/../whole $WORD/${WORD}x$WORDS ${none}$ ${WORD", " ")
	out, err := exec.Command("python3", append([]string{oracle}, paths...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	answers := strings.Split(string(out), "\n")
	for i, path := range paths {
		got := strings.Join([]string{Dir(path), Base(path), Join(path, "x"), Join("x", path), Norm(path), Real(path), ExpandVars(path)}, "|")
		if got != answers[i] {
			t.Errorf("%q:\n got %s\nwant %s", path, got, answers[i])
		}
	}
}

func TestRealEndsOnALoop(t *testing.T) {
	enterTree(t)
	if err := os.Symlink("loop", "loop"); err != nil {
		t.Fatal(err)
	}
	if got := Real("loop"); Base(got) != "loop" {
		t.Errorf("got %s", got)
	}
}

func TestWalkEntersNoLink(t *testing.T) {
	enterTree(t)
	var down, up []string
	for folder := range Walk(".") {
		down = append(down, folder.Path)
	}
	for folder := range WalkUp(".", false) {
		up = append(up, folder.Path)
	}
	if !slices.Equal(down, []string{".", "./a", "./a/b"}) || !slices.Equal(up, []string{"./a/b", "./a", "."}) {
		t.Errorf("down %q, up %q", down, up)
	}
}
