package cmdmod

import (
	"strings"
	"testing"

	"pinch/internal/value"
)

// Wine's powershell.exe runs nothing, so this looks at what it would be given.
func TestScriptsOfPowerShellChooseTheirShell(t *testing.T) {
	r := request{script: true}
	r.Cmd, r.PythonShell = value.ListOf(`C:\a.PS1`, "-Name", "a b"), new(false)
	c, err := r.invocation()
	const want = `powershell.exe|-NonInteractive|-NoProfile|-ExecutionPolicy|Bypass|-File|C:\a.PS1|-Name|a b`
	if got := strings.Join(c.Argv, "|"); err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBlockForPowerShellIsEncoded(t *testing.T) {
	if got := oneLine("powershell -NoProfile -Command {dir}"); got != "powershell -NoProfile -EncodedCommand ZABpAHIA" {
		t.Errorf("got %s", got)
	}
}

func TestErrorsAreTakenOutOfXML(t *testing.T) {
	const stderr = "#< CLIXML\r\n" + `<Objs Version="1.1.0.1" xmlns="http://schemas.microsoft.com/powershell/2004/04">` +
		`<Obj S="progress" RefId="0"><MS><S N="x">Preparing</S></MS></Obj><S S="Error">a &amp; b_x000D__x000A_</S></Objs>`
	if got := new(session).plainErrors(stderr); got != "a & b\r\n" {
		t.Errorf("got %q", got)
	}
}
