package cmdmod

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

func comspec() string { return cmp.Or(os.Getenv("COMSPEC"), `C:\Windows\system32\cmd.exe`) }

func (r *request) shell() string { return cmp.Or(r.Shell, comspec()) }

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isPowerShell(path string) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
	return name == "powershell" || name == "pwsh"
}

// invocation returns the program and the command line that it is to get.
func (r *request) invocation() (host.Command, error) {
	words := value.Strings(r.Cmd)
	if strings.TrimSpace(strings.Join(words, "")) == "" {
		return host.Command{}, module.Invalidf("The command is empty")
	}
	name := r.shell()
	switch {
	case r.script && hasExtension(words[0], ".exe", ".com", ".bat", ".cmd"):
		return host.Command{Argv: words}, nil
	case r.script && hasExtension(words[0], ".ps1") && !isPowerShell(name):
		name = "powershell"
	}
	shell := host.Which(name)
	_, isList := value.Items(r.Cmd)
	switch {
	case shell == "":
		return host.Command{}, module.Errorf("shell binary not found: %s", name)
	case isPowerShell(shell):
		return host.Command{Argv: r.powerShellArguments(shell, words)}, nil
	case !strings.EqualFold(filepath.Base(shell), "cmd.exe"):
		return host.Command{}, module.Errorf("unsupported shell type: %s", shell)
	case r.script:
		return host.Command{Argv: words, Native: host.Native{Script: true}}, nil
	case isList && *r.PythonShell:
		return throughCmd(shell, windows.ComposeCommandLine(words)), nil
	case isList:
		return host.Command{Argv: words}, nil
	case *r.PythonShell || r.Runas != "":
		return throughCmd(shell, oneLine(text(r.Cmd))), nil
	}
	line := strings.TrimSpace(text(r.Cmd))
	return host.Command{Argv: []string{programOf(line)}, Native: host.Native{Line: line}}, nil
}

func (r *request) powerShellArguments(shell string, words []string) []string {
	argv := []string{shell, "-NonInteractive", "-NoProfile", "-ExecutionPolicy", "Bypass"}
	switch {
	case r.script:
		return slices.Concat(argv, []string{"-File"}, words)
	case r.EncodedCmd:
		return append(argv, "-EncodedCommand", strings.Join(words, ""))
	}
	return append(argv, "-Command", strings.Join(words, " "))
}

// throughCmd has cmd.exe read a line just as if it were typed: with /s it strips the outer quotes and no others.
func throughCmd(shell, line string) host.Command {
	return host.Command{Argv: []string{shell}, Native: host.Native{Line: windows.EscapeArg(shell) + ` /s /c "` + line + `"`}}
}

// oneLine joins lines, since cmd.exe stops at the first. A block for PowerShell is encoded, or it would be printed and not run.
func oneLine(line string) string {
	block := regexp.MustCompile(`(?is)^((?:.*[\\/])?(?:powershell|pwsh)\b.*?)-Command\s+\{(.*)\}\s*$`).FindStringSubmatch(line)
	if block != nil {
		line = block[1] + "-EncodedCommand " + encodeForPowerShell(block[2])
	}
	return strings.NewReplacer("\r\n", " ", "\n", " ").Replace(line)
}

// programOf finds the program of a command line as Windows does: a path without quotes may have spaces.
func programOf(line string) string {
	if rest, ok := strings.CutPrefix(line, `"`); ok {
		program, _, _ := strings.Cut(rest, `"`)
		return program
	}
	first := strings.Fields(line)[0]
	if !filepath.IsAbs(first) {
		return first
	}
	for end, c := range line + " " {
		if c != ' ' && c != '\t' {
			continue
		}
		if found := host.Which(line[:end]); found != "" {
			return found
		}
	}
	return first
}

// splitWords splits arguments as a Windows program does, so that a backslash in a path stays.
func splitWords(line string) ([]string, error) {
	words, err := windows.DecomposeCommandLine("program " + line)
	if err != nil {
		return nil, err
	}
	return words[1:], nil
}
