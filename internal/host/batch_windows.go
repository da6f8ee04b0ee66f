package host

import (
	"cmp"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/sys/windows"
)

// IsBatchFile goes by the name, from whose end Windows drops dots and spaces.
func IsBatchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimRight(path, ". ")))
	return extension == ".bat" || extension == ".cmd"
}

// programFile returns the file that starting the command would run, with its extension.
func programFile(cmd *exec.Cmd) string {
	if filepath.IsAbs(cmd.Path) {
		return cmp.Or(executable(cmd.Path), cmd.Path)
	}
	path, _ := filepath.Abs(filepath.Join(cmd.Dir, cmd.Path)) // a failure finds nothing
	return cmp.Or(executable(path), cmd.Path)
}

// handToCmd has cmd.exe run a script, as Windows itself does for a batch file, but never read an argument as a command.
func handToCmd(cmd *exec.Cmd, script string) error {
	line := cmd.SysProcAttr.CmdLine
	if line == "" {
		line = quoteForCmd(script)
		for _, word := range cmd.Args[1:] {
			line += " " + quoteForCmd(word)
		}
	}
	if err := checkLiteral(line); err != nil {
		return err
	}
	system, err := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	// No AutoRun commands, no !NAME!, and only the outer quotes are stripped.
	cmd.SysProcAttr.CmdLine = windows.EscapeArg(cmd.Path) + ` /d /v:off /s /c "` + line + `"`
	return err
}

// quoteForCmd doubles the backslashes before a quote, for the program to which a script passes the word on.
func quoteForCmd(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\"&|<>^()") {
		return word
	}
	word = regexp.MustCompile(`(\\+)("|$)`).ReplaceAllString(word, "$1$1$2")
	return `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
}

// checkLiteral refuses what cmd.exe would act on. Quotes do not stop %NAME%, and a name may reach over several words.
func checkLiteral(line string) error {
	unquoted := regexp.MustCompile(`"[^"]*("|$)`).ReplaceAllString(line, "")
	switch {
	case strings.ContainsAny(line, "\r\n"):
		return errors.New("An argument of a script that cmd.exe runs cannot have a line break")
	case strings.Count(line, "%") > 1:
		return errors.New("The arguments of a script that cmd.exe runs cannot have more than one %, since it expands %NAME%: " +
			"pass the text in a variable, or use cmd.run with python_shell=True")
	case strings.ContainsAny(unquoted, "&|<>^"):
		return errors.New("The arguments of a batch file cannot have &, |, <, > or ^ outside quotes: quote them, or use python_shell=True")
	}
	return nil
}
