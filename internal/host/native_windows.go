package host

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/sys/windows"
)

// Native holds the options that only Windows has.
type Native struct {
	// Line is the whole command line, for a program such as cmd.exe that splits it by rules of its own.
	// Argv then only names the program.
	Line string
	// Script has cmd.exe run the program by its extension, as is done for a batch file in any case.
	Script bool
	// Logon is who runs the command.
	Logon *Logon
	// SharedConsole gives the command the console of this process, in place of a hidden one of its own.
	SharedConsole bool
}

func (n Native) apply(cmd *exec.Cmd) error {
	cmd.SysProcAttr.CmdLine = n.Line
	if n.Logon != nil {
		cmd.SysProcAttr.Token = syscall.Token(n.Logon.token)
	}
	if n.SharedConsole {
		cmd.SysProcAttr.CreationFlags &^= windows.CREATE_NO_WINDOW
	}
	if file := programFile(cmd); n.Script || IsBatchFile(file) {
		return handToCmd(cmd, file)
	}
	return nil
}

var consoleInUse sync.Mutex

// SetConsoleCodePage sets the code page for commands with a SharedConsole, until restore is called.
func SetConsoleCodePage(page uint32) (restore func(), err error) {
	consoleInUse.Lock()
	if current, _ := windows.GetConsoleCP(); current == 0 {
		_, _, _ = kernel32("AllocConsole").Call() // a failure shows below
	}
	input, _ := windows.GetConsoleCP()
	output, _ := windows.GetConsoleOutputCP()
	restore = func() {
		_, _ = windows.SetConsoleCP(input), windows.SetConsoleOutputCP(output)
		consoleInUse.Unlock()
	}
	if err = windows.SetConsoleCP(page); err == nil {
		err = windows.SetConsoleOutputCP(page)
	}
	if err != nil {
		restore()
		return nil, fmt.Errorf("Failed to set the windows code page %d: %w", page, err)
	}
	return restore, nil
}

func kernel32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

// The code pages that stand for the host's own: that of most text files, and that of a new console.
const (
	ANSICodePage = 0
	OEMCodePage  = 1
)

// DecodeCodePage returns text in a code page as UTF-8. What does not decode becomes U+FFFD.
func DecodeCodePage(page uint32, raw string) string {
	if raw == "" {
		return ""
	}
	source, wide := []byte(raw), make([]uint16, len(raw))
	count, err := windows.MultiByteToWideChar(page, 0, &source[0], int32(len(source)), &wide[0], int32(len(wide)))
	if err != nil {
		return strings.ToValidUTF8(raw, string(utf8.RuneError))
	}
	return string(utf16.Decode(wide[:count]))
}
