package cli

import (
	"context"
	"fmt"
	"time"

	"pinch/internal/doctor"
)

func newDoctorCommand() (c *command, seconds *float64) {
	c = newCommand("pinch doctor", "[options]")
	c.String("out", "text", "the `format` of the report: text or json")
	return c, c.Float64P("timeout", "t", 30, "the most `seconds` to wait for each answer")
}

func runDoctor(args []string) error {
	c, seconds := newDoctorCommand()
	switch err := c.Parse(args); {
	case err != nil:
		return c.usageError(err.Error())
	case c.on("help"):
		c.printHelp()
		return nil
	case c.NArg() > 0:
		return c.usageError("unexpected argument: " + c.Arg(0))
	case c.text("out") != "text" && c.text("out") != "json":
		return c.usageError("option --out: choose text or json")
	case !(*seconds > 0 && *seconds <= 3600):
		return c.usageError("option --timeout: give more than 0 seconds, and at most 3600")
	}

	report := doctor.Examine(context.Background(), doctor.Options{
		ConfigDir: *c.configDir, Timeout: time.Duration(*seconds * float64(time.Second)), PythonMinion: pythonMinion,
	})
	text, err := report.Text(), error(nil)
	if c.text("out") == "json" {
		text, err = report.JSON()
	}
	fmt.Print(text)
	if err == nil && !report.Healthy() {
		return &exitError{code: exitFailure}
	}
	return err
}
