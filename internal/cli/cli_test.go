package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// Scripts pass these, so each list only grows.
func TestCommandsAndFlagsAreKept(t *testing.T) {
	const salt = "h,help c,config-dir version V,versions-report saltfile l,log-level log-file log-file-level "
	doctor, _ := newDoctorCommand()
	for _, test := range []struct {
		word     string
		command  *command
		promised string
	}{
		{"minion", newMinionCommand(), salt + "u,user d,daemon pid-file disable-keepalive detached"},
		{"call", newCallCommand(), salt + "local file-root pillar-root master id cachedir priv t,timeout g,grains d,doc " +
			"retcode-passthrough metadata set-metadata no-parse args-stdin skip-grains return no-return-event out out-indent " +
			"out-file out-file-append no-color force-color state-output state-verbose output-diff m,module-dirs " +
			"refresh-grains-cache hard-crash states-dir proxyid module-executors executor-opts tgt tgt-type"},
		{"doctor", doctor, "h,help c,config-dir out t,timeout"},
		{"check", newCheckCommand().command, "h,help c,config-dir pillar-root exclude fail-on out v,verbose"},
	} {
		var flags []string
		test.command.VisitAll(func(flag *pflag.Flag) { flags = append(flags, strings.TrimPrefix(flag.Shorthand+","+flag.Name, ",")) })
		if got := strings.Join(flags, " "); got != test.promised {
			t.Errorf("%s: a flag may be added to the list, but none removed or changed\n got %s\nwant %s", test.word, got, test.promised)
		}
		if err := dispatch([]string{"pinch", test.word, "--no-such-flag"}); !strings.HasPrefix(fmt.Sprint(err), "Usage: "+test.command.Name()) {
			t.Errorf("pinch %s: %v", test.word, err)
		}
	}
}
