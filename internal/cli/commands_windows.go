package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/minion"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/version"
	"pinch/internal/winsetup"
)

const platformUsage = `  pinch install [options]                     install this program as the salt-minion service
  pinch uninstall                             remove it, and keep the config and keys
`

// platformCommand returns a command that only Windows has, or nil.
func platformCommand(name string) func(args []string) error {
	switch name {
	case "install":
		return install
	case "uninstall":
		return uninstall
	case "service":
		return runService
	case winsetup.SwitchCommand:
		return finishUpgrade
	}
	return nil
}

// programName ignores case, since a shell passes on the name as it was typed, or with ".EXE" from PATHEXT.
func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

func parseSetupFlags(flags *pflag.FlagSet, args []string) error {
	flags.SortFlags = false
	flags.Usage = func() { fmt.Printf("Usage: %s [options]\n%s", flags.Name(), flags.FlagUsages()) }
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return &exitError{}
	case err != nil:
		return exitf(exitUsage, "%s: %s", flags.Name(), err)
	case flags.NArg() > 0:
		return exitf(exitUsage, "%s: unexpected argument: %s", flags.Name(), flags.Arg(0))
	}
	return nil
}

func install(args []string) error {
	var o winsetup.Options
	flags := pflag.NewFlagSet("pinch install", pflag.ContinueOnError)
	masters := flags.String("master", "", "the master's `name` or address, or several with commas between them")
	flags.StringVar(&o.ID, "id", "", "the minion's `id`")
	flags.StringVarP(&o.ConfigDir, "config-dir", "c", "", "the `folder` of the minion's config, if not the present service's or the default")
	flags.BoolVar(&o.NoStart, "no-start", false, "leave the service stopped until the next boot")
	if err := parseSetupFlags(flags, args); err != nil {
		return err
	}
	o.Masters = strings.Fields(strings.ReplaceAll(*masters, ",", " "))
	if err := winsetup.Install(context.Background(), o); err != nil {
		return fmt.Errorf("%s: %w", flags.Name(), err)
	}
	fmt.Printf("Pinch %s is installed as the service %s.\n", version.Pinch, host.ServiceName)
	return nil
}

func uninstall(args []string) error {
	flags := pflag.NewFlagSet("pinch uninstall", pflag.ContinueOnError)
	if err := parseSetupFlags(flags, args); err != nil {
		return err
	}
	restored, err := winsetup.Uninstall(context.Background())
	if err != nil {
		return fmt.Errorf("%s: %w", flags.Name(), err)
	}
	fmt.Println("Pinch is removed. The config and keys are kept.")
	if restored {
		fmt.Printf("The service %s runs the Python minion again.\n", host.ServiceName)
	}
	return nil
}

func finishUpgrade([]string) error {
	return winsetup.ServeSwitch(context.Background(), os.Stdin, os.Stdout, func(ctx context.Context, sockDir string) (module.DaemonStatus, error) {
		return (&minion.Minion{Config: config.FromDict(value.DictOf("sock_dir", sockDir))}).Daemon(ctx)
	})
}
