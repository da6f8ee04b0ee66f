//go:build unix

package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"
)

const errNoProgram = syscall.ENOENT

func sameEnvName(a, b string) bool { return a == b }

// hasTerminal is asked because a background group that reads the terminal is stopped for good.
// In a session of its own, a command that wants a password fails instead.
var hasTerminal = sync.OnceValue(func() bool {
	tty, err := os.Open("/dev/tty")
	if err == nil {
		tty.Close()
	}
	return err == nil
})

// processAttributes returns how to start a process group as a user and group, and the variables that name that user.
func processAttributes(ctx context.Context, userName, groupName string) (*syscall.SysProcAttr, []string, error) {
	attrs := &syscall.SysProcAttr{Setsid: hasTerminal(), Setpgid: !hasTerminal()}
	if userName == "" && groupName == "" {
		return attrs, nil, nil
	}

	var accounts Accounts
	var env []string
	who := &syscall.Credential{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid()), NoSetGroups: true}
	if userName != "" {
		user, ok := accounts.Resolve(ctx, userName)
		if !ok {
			return nil, nil, fmt.Errorf("User '%s' is not available", userName)
		}
		who.Uid, who.Gid = uint32(user.UID), uint32(user.GID)
		who.NoSetGroups = os.Geteuid() != 0
		for _, gid := range accounts.GroupIDs(ctx, user) {
			who.Groups = append(who.Groups, uint32(gid))
		}
		env = []string{"HOME=" + user.Home, "USER=" + user.Name, "LOGNAME=" + user.Name}
	}
	if groupName != "" {
		gid, ok := accounts.GID(ctx, groupName)
		if !ok {
			return nil, nil, fmt.Errorf("Group '%s' is not available", groupName)
		}
		who.Gid = uint32(gid)
	}
	attrs.Credential = who
	return attrs, env, nil
}

func detach(cmd *exec.Cmd) { cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setpgid = true, false }

// processGroup is a command with its children.
type processGroup struct{ id int }

func startGroup(cmd *exec.Cmd, umask *int) (processGroup, error) {
	var err error
	if umask == nil && cmd.SysProcAttr.Credential == nil {
		err = cmd.Start()
	} else {
		err = startFromOwnThread(cmd, umask)
	}
	if err != nil {
		return processGroup{}, err
	}
	return processGroup{cmd.Process.Pid}, nil
}

// startThroughShell sets the umask in the child, at the price of the variables that a shell adds.
func startThroughShell(cmd *exec.Cmd, umask *int) error {
	if umask == nil {
		return cmd.Start()
	}
	cmd.Args = slices.Concat([]string{"sh", "-c", fmt.Sprintf(`umask %04o && exec "$@"`, *umask), "sh", cmd.Path}, cmd.Args[1:])
	cmd.Path = "/bin/sh"
	return cmd.Start()
}

// end sends TERM to the group, and KILL to what is left of it after termGrace.
func (g processGroup) end() {
	g.signal(syscall.SIGTERM)
	g.signal(syscall.SIGCONT) // a stopped process would not see the TERM
	for deadline := time.Now().Add(termGrace); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if !g.signal(0) {
			return
		}
	}
	g.signal(syscall.SIGKILL)
}

func (g processGroup) signal(sig syscall.Signal) (delivered bool) {
	return syscall.Kill(-g.id, sig) == nil
}

func (processGroup) release() {}

func exitCode(state *os.ProcessState) int {
	if state != nil {
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return -int(status.Signal())
		}
	}
	return state.ExitCode()
}
