package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/glob"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

// unsupportedCallFlags are Salt's flags for features that Pinch lacks. Each takes a value.
var unsupportedCallFlags = []string{"states-dir", "proxyid", "module-executors", "executor-opts", "tgt", "tgt-type"}

func newCallCommand() *command {
	c := newSaltCommand("salt-call", "[options] <function> [arguments]")
	c.Bool("local", false, "run without a master")
	c.StringArray("file-root", nil, "with --local, take states from this `folder`")
	c.StringArray("pillar-root", nil, "with --local, take pillar from this `folder`")
	c.setting("master", "", "master", "talk to this `host`")
	c.setting("id", "", "id", "use this minion `id`")
	c.setting("cachedir", "", "cachedir", "use this cache `folder`")
	c.String("priv", "", "run as this `user`")
	c.IntP("timeout", "t", 60, "wait this many `seconds` for the master to answer a sign-in")
	c.BoolP("grains", "g", false, "show the grains")
	c.BoolP("doc", "d", false, "show the documentation of the functions that start with the given name")
	c.Bool("retcode-passthrough", false, "exit with the function's own return code")
	c.Bool("metadata", false, "show the job's details along with its return")
	c.String("set-metadata", "", "attach this `YAML` to the job")
	c.StringSlice("no-parse", nil, "pass the values of these `keywords` as text")
	c.Bool("args-stdin", false, "read more options and arguments from standard input, one to a line")
	c.Bool("skip-grains", false, "collect no grains")
	c.setting("return", "", "return", "also give the return to these `returners`, separated by commas")
	c.Bool("no-return-event", false, "do not send the return to the master")

	c.String("out", "", "print with this `outputter`: nested, highstate, json, yaml, txt, raw, pprint or quiet")
	c.Int("out-indent", 0, "indent JSON and YAML by this many `spaces`; below zero, print one line")
	c.String("out-file", "", "write the output to this `file`")
	c.Bool("out-file-append", false, "add to the output file instead of replacing it")
	c.Bool("no-color", false, "never use colour")
	c.Bool("force-color", false, "use colour even when the output is no terminal")
	c.setting("state-output", "", "state_output", "show states in this `style`: full, terse, mixed, changes or filter")
	c.String("state-verbose", "", "whether to show states that changed nothing (`True` or False)")
	c.Bool("output-diff", false, "show only the states that changed or failed")
	c.StringArrayP("module-dirs", "m", nil, "also look for custom modules in this `folder`")

	// These change nothing in Pinch, which has no grains cache and no other way to crash, but scripts pass them.
	c.Bool("refresh-grains-cache", false, "")
	c.Bool("hard-crash", false, "")
	for _, name := range unsupportedCallFlags {
		c.String(name, "", "")
	}
	for _, name := range append([]string{"refresh-grains-cache", "hard-crash"}, unsupportedCallFlags...) {
		c.Lookup(name).Hidden = true
	}
	return c
}

func checkCallFlags(c *command) error {
	for _, name := range unsupportedCallFlags {
		if c.Changed(name) {
			return c.usageError("Pinch does not support --" + name)
		}
	}
	switch {
	case c.NArg() == 0 && !c.on("grains") && !c.on("doc"):
		return c.usageError("Requires function, --grains or --doc")
	case c.NArg() > 0 && c.on("grains"):
		return c.usageError("-g/--grains does not accept any arguments")
	case c.NArg() > 1 && c.on("doc"):
		return c.usageError("You can only get documentation for one method at one time")
	}
	return nil
}

// callOverrides returns the settings that salt-call's flags stand for.
func callOverrides(c *command) (*value.Dict, error) {
	overrides := value.DictOf("caller", true, "local", c.on("local"))
	if c.NArg() > 0 {
		overrides.Set("fun", c.Arg(0))
		overrides.Set("arg", c.Args()[1:])
	}
	if c.on("local") {
		overrides.Set("file_client", "local")
	}
	for _, flag := range [][2]string{
		{"timeout", "auth_timeout"}, {"out-indent", "output_indent"},
		{"state-verbose", "state_verbose"}, {"output-diff", "state_output_diff"},
	} {
		if c.Changed(flag[0]) {
			overrides.Set(flag[1], yaml.ParseArg(c.text(flag[0])))
		}
	}
	if dirs, _ := c.GetStringArray("module-dirs"); len(dirs) > 0 {
		overrides.Set("module_dirs", dirs)
	}
	for _, kind := range []string{"file", "pillar"} {
		roots, err := rootsFlag(c, kind+"-root")
		if err != nil {
			return nil, err
		}
		if roots != nil {
			overrides.Set(kind+"_roots", roots)
		}
	}
	return overrides, nil
}

func rootsFlag(c *command, flag string) (*value.Dict, error) {
	patterns, err := c.GetStringArray(flag)
	if err != nil || len(patterns) == 0 {
		return nil, err
	}
	var roots []string
	for _, pattern := range patterns {
		if pattern, err = filepath.Abs(pattern); err != nil {
			return nil, err
		}
		if strings.ContainsAny(pattern, "*?[") {
			roots = append(roots, glob.Expand(pattern)...)
		} else {
			roots = append(roots, pattern)
		}
	}
	if !c.on("local") {
		fmt.Fprintf(os.Stderr, "Warning: --%s applies only without a master; add --local to be sure of that.\n", flag)
	}
	return value.DictOf("base", roots), nil
}
