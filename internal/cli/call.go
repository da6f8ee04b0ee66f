package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"pinch/internal/host"
	"pinch/internal/job"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/returner"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// caller is one run of salt-call.
type caller struct {
	*command
	minion *minion.Minion
	env    *module.Env
}

func call(args []string) error {
	c := caller{command: newCallCommand()}
	if err := c.parse(args); err != nil {
		return err
	}
	if err := checkCallFlags(c.command); err != nil {
		return err
	}

	// Commands run in process groups of their own, so an interrupt reaches them only through the context.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
	// A reader that goes away, such as head, must not end a state run half way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	if err := c.start(ctx); err != nil {
		return err
	}
	defer c.env.Python.Close()
	switch {
	case c.on("doc"):
		return c.printDocs(ctx)
	case c.on("grains"):
		return c.print(job.Result{Return: c.env.Grains})
	}
	defer c.minion.Report(ctx, c.env)
	return c.run(ctx)
}

func (c *caller) start(ctx context.Context) error {
	overrides, err := callOverrides(c.command)
	if err != nil {
		return err
	}
	cfg, log, err := c.load(overrides)
	if err != nil {
		return err
	}
	c.minion = &minion.Minion{Config: cfg, Log: log}
	collected := value.NewDict()
	if !c.on("skip-grains") {
		if collected, err = c.minion.CollectGrains(ctx); err != nil {
			return err
		}
	}
	if !cfg.Masterless() {
		if err := c.signIn(ctx, collected); err != nil {
			return err
		}
	}

	publication := value.DictOf("fun", c.Arg(0), "pid", os.Getpid(), "jid", job.NewID(), "tgt", "salt-call")
	if c.Changed("set-metadata") {
		publication.Set("metadata", yaml.ParseArg(c.text("set-metadata")))
	}
	c.minion.Log = c.minion.Log.With("jid", publication.GetStr("jid"))
	c.env = c.minion.NewEnv(collected, value.NewDict(), publication)
	c.env.Pillar, err = c.minion.CompilePillar(ctx, c.env, module.PillarRequest{})
	return err
}

func (c *caller) run(ctx context.Context) error {
	function, words := c.Arg(0), c.Args()[1:]
	verbatim, err := c.GetStringSlice("no-parse")
	if err != nil {
		return err
	}
	records, record := c.minion.Records(), job.Record{Publication: c.env.Job, Process: host.ThisProcess(), Local: true}
	if err := records.Save(record); err != nil {
		c.env.Log.Info("Other jobs will not see this one", "error", err)
	}
	result, err := job.Call(ctx, c.env, function, job.ParseCommandLine(words, verbatim))
	_ = records.Remove(record.ID()) // a record whose process has ended counts for nothing

	if missing, ok := errors.AsType[*job.MissingError](err); ok && missing.Docs != nil {
		result, err = job.Result{Return: missing.Docs, Retcode: 1}, nil
	}
	if err != nil {
		return c.explain(ctx, function, err)
	}

	load := value.DictOf("jid", record.ID(), "return", result.Return, "retcode", result.Retcode)
	if result.Outputter != "" {
		load.Set("out", result.Outputter)
	}
	load.Update(value.DictOf("id", c.env.Config.Str("id"), "fun", function, "fun_args", words))
	if metadata := c.env.Job.Get("metadata"); metadata != nil {
		load.Set("metadata", metadata)
	}
	if c.on("metadata") {
		result.Return, result.Outputter = load, ""
	}
	printErr := c.print(result)
	if c.minion.Master != nil && !c.on("no-return-event") {
		c.tellMaster(ctx, load.Copy())
	}
	load.Set("success", true) // as in Salt, this says only that the function returned
	returner.Run(ctx, c.env, load)
	if printErr != nil {
		return printErr
	}
	if result.Retcode != 0 && !c.on("retcode-passthrough") {
		result.Retcode = exitFailure
	}
	return &exitError{code: result.Retcode}
}

func (c *caller) explain(ctx context.Context, function string, err error) error {
	if _, missing := errors.AsType[*job.MissingError](err); missing {
		return exitf(exitNoFunction, "%s", err)
	}
	if errors.Is(err, job.ErrInvalidKeywords) {
		return err
	}
	switch module.KindOf(err) {
	case module.InvalidCall, module.BadArguments:
		fmt.Fprintf(os.Stderr, "\nPassed invalid arguments: %s.\n\nUsage:\n", err)
		fmt.Println(job.Usage(ctx, c.env, function))
		return &exitError{code: exitFailure}
	case module.CommandNotFound:
		return fmt.Errorf("Command required for '%s' not found: %w", function, err)
	default:
		return fmt.Errorf("Error running '%s': %w", function, err)
	}
}

func (c *caller) printDocs(ctx context.Context) error {
	docs, err := c.env.Call(ctx, "sys.doc", c.Arg(0)+"*")
	if err != nil {
		return err
	}
	for name, doc := range docs.(*value.Dict).Fields() {
		fmt.Printf("%s:\n%s\n\n", name, value.String(doc))
	}
	return nil
}
