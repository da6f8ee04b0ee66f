package cmdmod

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

type whichArgs struct {
	Cmd string `salt:"cmd"`
}

// which returns the path of a program, or None.
func which(_ context.Context, _ *module.Env, a whichArgs) (value.Value, error) {
	return firstProgram(a.Cmd), nil
}

// hasExec reports whether a program can be found.
func hasExec(_ context.Context, _ *module.Env, a whichArgs) (value.Value, error) {
	return value.Bool(host.Which(a.Cmd) != ""), nil
}

type whichBinArgs struct {
	Cmds []string `salt:"cmds"`
}

// whichBin returns the path of the first of several programs that can be found, or None.
func whichBin(_ context.Context, _ *module.Env, a whichBinArgs) (value.Value, error) {
	return firstProgram(a.Cmds...), nil
}

func firstProgram(names ...string) value.Value {
	for _, name := range names {
		if path := host.Which(name); path != "" {
			return value.Str(path)
		}
	}
	return value.None
}

// shells lists the login shells in /etc/shells.
func shells(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	content, err := os.ReadFile("/etc/shells")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, module.PathError("/etc/shells", err)
	}
	found := value.NewList()
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			found.Append(value.Str(line))
		}
	}
	return found, nil
}

type shellInfoArgs struct {
	Shell       string             `salt:"shell"`
	ListModules module.Unsupported `salt:"list_modules,default=False"`
}

// shellInfo tells whether a shell or interpreter is installed, where, and in which version.
func shellInfo(ctx context.Context, _ *module.Env, a shellInfoArgs) (value.Value, error) {
	argv := versionCommand(a.Shell)
	if argv == nil {
		return value.DictOf("error", "Salt does not know how to get the version number for "+a.Shell, "installed", nil), nil
	}
	out, err := host.RunTool(ctx, host.Command{Argv: argv, MergeStderr: true, Timeout: 10 * time.Second})
	if err != nil {
		reason := fmt.Sprintf("Unable to run command '%s' Reason: %s", strings.Join(argv, " "), module.OSErrorText(err))
		return value.DictOf("error", reason, "installed", false), nil
	}
	info := value.DictOf("installed", nil, "path", host.Which(argv[0]))
	if version := regexp.MustCompile(`(\d+\.\d+(?:\.\d+)?)[^\s\]]*`).FindStringSubmatch(out.Stdout); version != nil {
		info.Update(value.DictOf("installed", true, "version_raw", version[0], "version", version[1]))
	} else {
		info.Set("error", "The version regex pattern for shell "+a.Shell+", could not find the version string")
		info.Set("stdout", replaceInvalid(out.Stdout))
	}
	return info, nil
}

// versionCommand returns a command whose output has the program's version as its first dotted number.
func versionCommand(shell string) []string {
	switch shell {
	case "bash", "zsh", "tcsh":
		return []string{shell, "--version"}
	case "ruby", "php":
		return []string{shell, "-v"}
	case "python":
		return []string{shell, "-V"}
	case "perl":
		return []string{shell, "-e", `printf "%vd", $^V`}
	case "cmd":
		return []string{"cmd.exe", "/C", "ver"}
	case "powershell":
		return []string{shell, "-NonInteractive", "$PSVersionTable"}
	}
	return nil
}

type ttyArgs struct {
	Device string `salt:"device"`
	Echo   string `salt:"echo,default=''"`
}

// tty writes text to a terminal, named as in tty1 or pts3.
func tty(_ context.Context, _ *module.Env, a ttyArgs) (value.Value, error) {
	device := "/dev/" + a.Device
	if number, ok := strings.CutPrefix(a.Device, "pts"); ok {
		device = "/dev/pts/" + number
	} else if !strings.HasPrefix(a.Device, "tty") {
		return value.DictOf("Error", "The specified device is not a valid TTY"), nil
	}
	if writeToDevice(device, a.Echo) != nil {
		return value.DictOf("Error", "Echoing to "+device+" returned error"), nil
	}
	return value.DictOf("Success", "Message was successfully echoed to "+device), nil
}

func writeToDevice(device, message string) error {
	if info, err := os.Stat(device); err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return fs.ErrInvalid
	}
	file, err := os.OpenFile(device, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(message)
	return errors.Join(err, file.Close())
}
