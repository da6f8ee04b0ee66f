package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"pinch/internal/config"
	"pinch/internal/value"
	"pinch/internal/version"
	"pinch/internal/yaml"
)

// command is the command line of one command.
type command struct {
	*pflag.FlagSet
	synopsis  string
	configDir *string
	// settings maps the flags that only override a setting to that setting.
	settings map[string]string
}

// newCommand has the flags that every command takes.
func newCommand(name, synopsis string) *command {
	c := &command{FlagSet: pflag.NewFlagSet(name, pflag.ContinueOnError), synopsis: synopsis, settings: map[string]string{}}
	c.SortFlags = false
	c.SetNormalizeFunc(usualSpelling)
	c.BoolP("help", "h", false, "show this help")
	c.configDir = c.StringP("config-dir", "c", config.DefaultDir(), "the `folder` of the minion's config")
	return c
}

// newSaltCommand adds those that salt-minion and salt-call share.
func newSaltCommand(name, synopsis string) *command {
	c := newCommand(name, synopsis)
	c.Bool("version", false, "show the Salt version that Pinch matches")
	c.BoolP("versions-report", "V", false, "show the versions of Pinch, Salt and Go")
	c.String("saltfile", "", "read default options from this `file` instead of ./Saltfile")
	c.setting("log-level", "l", "log_level", "the `level` of the console's log: quiet, critical, error, warning, info, debug or trace")
	c.setting("log-file", "", "log_file", "the log's `file`")
	c.setting("log-file-level", "", "log_level_logfile", "the `level` of the log file")
	return c
}

func (c *command) setting(flag, short, key, help string) {
	c.StringP(flag, short, "", help)
	c.settings[flag] = key
}

func (c *command) on(flag string) bool { return c.text(flag) == "true" }

func (c *command) text(flag string) string { return c.Lookup(flag).Value.String() }

// usualSpelling folds Salt's alternative names, and those that a Saltfile uses, into one.
func usualSpelling(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	name = strings.ReplaceAll(strings.ReplaceAll(name, "_", "-"), "colour", "color")
	switch name {
	case "output", "output-indent", "output-file", "output-file-append":
		name = strings.Replace(name, "output", "out", 1)
	case "state-output-diff":
		name = "output-diff"
	case "documentation":
		name = "doc"
	case "config":
		name = "config-dir"
	case "log-level-logfile":
		name = "log-file-level"
	}
	return pflag.NormalizedName(name)
}

// parse returns an error that ends the program with code 0 if the flags only ask for information.
func (c *command) parse(args []string) error {
	if c.Lookup("args-stdin") != nil && slices.Contains(args, "--args-stdin") {
		lines := bufio.NewScanner(os.Stdin)
		for lines.Buffer(nil, 64<<20); lines.Scan(); {
			args = append(args, lines.Text())
		}
		if err := lines.Err(); err != nil {
			return fmt.Errorf("reading arguments from standard input: %w", err)
		}
	}
	if err := c.Parse(c.expandAbbreviations(args)); err != nil {
		return c.usageError(err.Error())
	}
	switch {
	case c.on("help"):
		c.printHelp()
	case c.on("version"):
		fmt.Printf("%s %s (%s)\n", c.Name(), version.Salt, version.SaltCodename)
	case c.on("versions-report"):
		fmt.Printf("Salt Version:\n    Salt: %s\n\nPinch Version:\n   Pinch: %s\n      Go: %s %s/%s\n",
			version.Salt, version.Pinch, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	default:
		return c.readSaltfile()
	}
	return &exitError{}
}

// expandAbbreviations allows any unambiguous start of a long flag, as Salt does: --retcode, --state-out.
func (c *command) expandAbbreviations(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		start, _, _ := strings.Cut(arg, "=")
		if !strings.HasPrefix(start, "--") || c.Lookup(start[2:]) != nil {
			continue
		}
		var matches []string
		c.VisitAll(func(flag *pflag.Flag) {
			if strings.HasPrefix(flag.Name, string(usualSpelling(nil, start[2:]))) {
				matches = append(matches, flag.Name)
			}
		})
		if len(matches) == 1 {
			args[i] = "--" + matches[0] + arg[len(start):]
		}
	}
	return args
}

func (c *command) printHelp() {
	fmt.Printf("Usage: %s %s\n\nOptions:\n%s", c.Name(), c.synopsis, c.FlagUsages())
}

func (c *command) usageError(problem string) error {
	return exitf(exitUsage, "Usage: %s %s\n\n%s: error: %s", c.Name(), c.synopsis, c.Name(), problem)
}

// readSaltfile gives each flag that is not on the command line the value from this command's section.
func (c *command) readSaltfile() error {
	named := cmp.Or(c.text("saltfile"), os.Getenv("SALT_SALTFILE"))
	paths := []string{named}
	if named == "" {
		home, _ := os.UserHomeDir()
		paths = []string{"Saltfile", filepath.Join(home, ".salt", "Saltfile")}
	}
	for _, path := range paths {
		content, err := yaml.LoadFile(path)
		if named == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
			continue
		} else if err != nil {
			return c.usageError(err.Error())
		}
		sections, _ := content.(*value.Dict)
		for name, setting := range sections.GetDict(c.Name()).Fields() {
			if flag := c.Lookup(name); flag == nil || flag.Changed {
				continue
			}
			for _, text := range value.Strings(setting) {
				if err := c.Set(name, text); err != nil {
					return c.usageError(fmt.Sprintf("%s: %s", path, err))
				}
			}
		}
		break
	}
	return nil
}
