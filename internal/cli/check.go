package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"pinch/executors"
	"pinch/internal/check"
	"pinch/internal/config"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/states"
)

// exitNotChecked tells a check that could not be made from one that found something.
const exitNotChecked = 2

// checkCommand is one run of pinch check.
type checkCommand struct {
	*command
	folders check.Folders
	failOn  []string
	report  *check.Report
}

func newCheckCommand() *checkCommand {
	c := &checkCommand{command: newCommand("pinch check", "[options] [FOLDER...]"), report: check.NewReport()}
	c.Lookup("config-dir").Usage += "; with a FOLDER, none is read unless this is given"
	c.StringArrayVar(&c.folders.Pillar, "pillar-root", nil, "also read this pillar `folder`, which matters without a master")
	c.StringArrayVar(&c.folders.Exclude, "exclude", nil, "leave out the paths under a FOLDER that match this `glob`")
	c.StringSliceVar(&c.failOn, "fail-on", nil, "the `statuses` that give exit code 1 (default unsupported, and without python_fallback also fallback,unknown)")
	c.String("out", "text", "the `format` of the report: text or json")
	c.BoolP("verbose", "v", false, "list every place, and all that is built in")
	return c
}

func (c *checkCommand) parse(args []string) error {
	if err := c.Parse(args); err != nil {
		return c.usageError(err.Error())
	}
	c.folders.States = c.Args()
	unknown := slices.IndexFunc(c.failOn, func(name string) bool { return !slices.Contains(check.Statuses(), check.Status(name)) })
	switch {
	case c.on("help"):
		fmt.Printf("Usage: %s %s\n\nReports what folders of states, or else this host's highstate, would need under Pinch.\n\nOptions:\n%s",
			c.Name(), c.synopsis, c.FlagUsages())
		return &exitError{}
	case c.text("out") != "text" && c.text("out") != "json":
		return c.usageError("--out must be text or json")
	case unknown >= 0:
		return c.usageError(fmt.Sprintf("--fail-on: '%s' is not one of %v", c.failOn[unknown], check.Statuses()))
	case c.NArg() == 0 && (c.Changed("pillar-root") || c.Changed("exclude")):
		return c.usageError("--pillar-root and --exclude need a FOLDER")
	}
	return nil
}

func runCheck(args []string) error {
	c := newCheckCommand()
	if err := c.parse(args); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cfg, err := c.examine(ctx)
	c.report.Conclude(c.failing(cfg))
	if err != nil {
		// What is known of the config may explain the failure.
		for _, f := range c.report.Findings {
			if f.Kind == "setting" {
				err = fmt.Errorf("%w\nThe setting '%s' %s", err, f.Name, f.Detail)
			}
		}
		return exitf(exitNotChecked, "%s: %s", c.Name(), err)
	}
	if c.text("out") == "json" {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(c.report)
	} else {
		_, err = fmt.Print(c.report.Summary(c.on("verbose")))
	}
	if err == nil && !c.report.Passed {
		return &exitError{code: exitFailure}
	}
	return err
}

func (c *checkCommand) failing(cfg *config.Config) []check.Status {
	switch {
	case c.Changed("fail-on"):
		statuses := []check.Status{}
		for _, name := range c.failOn {
			statuses = append(statuses, check.Status(name))
		}
		return statuses
	case cfg.Bool(module.FallbackSetting):
		return []check.Status{check.Unsupported}
	}
	return []check.Status{check.Unsupported, check.Fallback, check.Unknown}
}

// examine fills the report, and returns the config that it went by, even with an error.
func (c *checkCommand) examine(ctx context.Context) (*config.Config, error) {
	cfg, tables := config.Defaults(), check.Tables{Functions: executors.Table(), States: states.Table()}
	if c.NArg() == 0 {
		loaded, err := config.Load(*c.configDir, value.DictOf("__cli", "salt-call", "caller", true))
		if err != nil {
			return cfg, err
		}
		c.report.Settings(loaded)
		return loaded, c.examineHost(ctx, loaded, tables)
	}
	if c.Changed("config-dir") {
		if _, err := os.ReadDir(*c.configDir); err != nil {
			return cfg, err
		}
		// With an id, loading neither looks up this machine's name nor stores it.
		loaded, err := config.Load(*c.configDir, value.DictOf("id", "check"))
		if c.report.BadConfig(err); err == nil {
			cfg = loaded
			c.report.Settings(cfg)
		}
	}
	return cfg, c.report.Folders(ctx, module.NewEnv(cfg, nil, nil), tables, c.folders)
}

// examineHost works in a folder of its own, so that a minion that is running keeps its cache and hears of nothing.
func (c *checkCommand) examineHost(ctx context.Context, cfg *config.Config, tables check.Tables) error {
	if err := becomeUser(cfg, false); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "pinch-check-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	extensions := filepath.Join(scratch, "extmods")
	apart := value.DictOf(
		"cachedir", scratch, "sock_dir", scratch, "extension_modules", extensions, "utils_dirs", value.ListOf(filepath.Join(extensions, "utils")),
	)
	m := &minion.Minion{Log: c.report.Logger(extensions), Config: cfg.With(apart)}
	grains, err := m.CollectGrains(ctx)
	if err != nil {
		return err
	}
	if !cfg.Masterless() {
		if protocol := cfg.Str("transport"); protocol != "zeromq" {
			return fmt.Errorf("cannot reach the master over %s; check a copy of the state tree instead", protocol)
		}
		// The real config has the lock that keeps this host's sign-ins apart.
		link := caller{command: c.command, minion: &minion.Minion{Config: cfg, Log: m.Log}}
		if err := link.signIn(ctx, grains); err != nil {
			return err
		}
		m = link.minion
		m.Config = m.Config.With(apart)
	}
	env := m.NewEnv(grains, value.NewDict(), value.NewDict())
	defer env.Python.Close()
	// Without the custom grains the pillar may fail. It is compiled again once they are there.
	if pillar, err := m.CompilePillar(ctx, env, module.PillarRequest{}); err == nil {
		env.Pillar = pillar
	}
	return c.report.Highstate(ctx, env, tables)
}
