package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"pinch/internal/config"
	"pinch/internal/doctor"
)

func runDoctor(args []string) error {
	c := &command{FlagSet: pflag.NewFlagSet("pinch doctor", pflag.ContinueOnError), synopsis: "[options]"}
	c.SortFlags = false
	c.SetNormalizeFunc(usualSpelling)
	c.BoolP("help", "h", false, "show this help")
	c.configDir = c.StringP("config-dir", "c", config.DefaultDir(), "the `folder` of the minion's config")
	format := c.String("out", "text", "the `format` of the report: text or json")
	seconds := c.Float64P("timeout", "t", 30, "the most `seconds` to wait for each answer")
	switch err := c.Parse(args); {
	case err != nil:
		return c.usageError(err.Error())
	case c.on("help"):
		fmt.Printf("Usage: %s %s\n\nOptions:\n%s", c.Name(), c.synopsis, c.FlagUsages())
		return nil
	case c.NArg() > 0:
		return c.usageError("unexpected argument: " + c.Arg(0))
	case *format != "text" && *format != "json":
		return c.usageError("option --out: choose text or json")
	case !(*seconds > 0 && *seconds <= 3600):
		return c.usageError("option --timeout: give more than 0 seconds, and at most 3600")
	}

	report := doctor.Examine(context.Background(), doctor.Options{
		ConfigDir: *c.configDir, Timeout: time.Duration(*seconds * float64(time.Second)), PythonMinion: pythonMinion,
	})
	text, err := report.Text(), error(nil)
	if *format == "json" {
		text, err = report.JSON()
	}
	fmt.Print(text)
	if err == nil && !report.Healthy() {
		return &exitError{code: exitFailure}
	}
	return err
}
