package cli

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/term"

	"pinch/internal/job"
	"pinch/internal/output"
)

func (c *caller) print(result job.Result) error {
	cfg := c.env.Config
	outputter := cmp.Or(c.text("out"), cfg.Str("output"))
	if outputter == "" || outputter == "highstate" {
		outputter = result.Outputter
	}
	printer := output.Printer{Config: cfg, Color: c.usesColor(), Failed: result.Retcode != 0}
	text, err := printer.Format(outputter, "local", result.Return)
	if errors.Is(err, output.ErrUnknown) {
		c.env.Log.Error("Invalid outputter " + outputter + " specified, fall back to nested")
		text, err = printer.Format("nested", "local", result.Return)
	}
	if err != nil {
		return err
	}
	if text != "" {
		text += "\n"
	}

	path := cmp.Or(c.text("out-file"), cfg.Str("output_file"))
	if path == "" {
		if _, err := os.Stdout.WriteString(text); !errors.Is(err, syscall.EPIPE) {
			return err
		}
		return nil
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	if c.on("out-file-append") {
		flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	}
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func (c *caller) usesColor() bool {
	switch cfg := c.env.Config; {
	case c.on("force-color") || cfg.Bool("force_color"):
		return true
	case c.on("no-color") || cfg.Bool("no_color") || runtime.GOOS == "windows":
		return false
	case cfg.Get("color") != nil:
		return cfg.Bool("color")
	}
	return c.text("out-file") == "" && term.IsTerminal(int(os.Stdout.Fd()))
}
