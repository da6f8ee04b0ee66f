//go:build windows

package winsystemmod

import (
	"context"

	"golang.org/x/sys/windows"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/poll"
	"pinch/internal/value"
	"pinch/internal/wincall"
	"pinch/internal/wininfo"
)

type shutdownArgs struct {
	Message     string `salt:"message,default=None"`
	Timeout     int    `salt:"timeout,default=5"`
	ForceClose  bool   `salt:"force_close,default=True"`
	Reboot      bool   `salt:"reboot,default=False"`
	InSeconds   bool   `salt:"in_seconds,default=False"`
	OnlyPending bool   `salt:"only_on_pending_reboot,default=False"`
}

func (a shutdownArgs) seconds() int {
	if a.InSeconds {
		return a.Timeout
	}
	return 60 * a.Timeout
}

// shutdown has the host shut down or reboot after timeout minutes, or seconds, and reports whether that is now scheduled.
func shutdown(_ context.Context, env *module.Env, a shutdownArgs) (value.Value, error) {
	const tenYears = 10 * 365 * 24 * 60 * 60 // MAX_SHUTDOWN_TIMEOUT
	message, err := optionalText(a.Message)
	switch {
	case err != nil || a.seconds() < 0 || a.seconds() > tenYears:
		return nil, module.Invalidf("timeout must be from zero to ten years, and message must be plain text")
	case a.OnlyPending && !wininfo.PendingReboot().Any():
		return value.False, nil
	}
	return worked(env, "shut down the system", host.WithPrivileges([]string{"SeShutdownPrivilege"}, func() error {
		const reason = windows.SHTDN_REASON_MAJOR_OTHER | windows.SHTDN_REASON_MINOR_OTHER | windows.SHTDN_REASON_FLAG_PLANNED
		return windows.InitiateSystemShutdownEx(nil, message, uint32(a.seconds()), a.ForceClose, a.Reboot, reason)
	})), nil
}

func optionalText(text string) (*uint16, error) {
	if text == "" {
		return nil, nil
	}
	return windows.UTF16PtrFromString(text)
}

type poweroffArgs struct {
	Timeout   int  `salt:"timeout,default=5"`
	InSeconds bool `salt:"in_seconds,default=False"`
}

// poweroff has the host shut down after timeout minutes, or seconds.
func poweroff(ctx context.Context, env *module.Env, a poweroffArgs) (value.Value, error) {
	return shutdown(ctx, env, shutdownArgs{Timeout: a.Timeout, InSeconds: a.InSeconds, ForceClose: true})
}

// shutdownHard shuts the host down at once.
func shutdownHard(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return shutdown(ctx, env, shutdownArgs{ForceClose: true})
}

type rebootArgs struct {
	poweroffArgs
	Wait        bool `salt:"wait_for_reboot,default=False"`
	OnlyPending bool `salt:"only_on_pending_reboot,default=False"`
}

// reboot has the host reboot after timeout minutes, or seconds. With wait_for_reboot the job goes no further until then.
func reboot(ctx context.Context, env *module.Env, a rebootArgs) (value.Value, error) {
	request := shutdownArgs{Timeout: a.Timeout, InSeconds: a.InSeconds, OnlyPending: a.OnlyPending, ForceClose: true, Reboot: true}
	scheduled, err := shutdown(ctx, env, request)
	if err == nil && a.Wait && value.Truth(scheduled) {
		err = poll.Sleep(ctx, float64(request.seconds()+30))
	}
	return scheduled, err
}

// shutdownAbort cancels a shutdown or reboot that is counting down.
func shutdownAbort(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return worked(env, "abort the system's shutdown", host.WithPrivileges([]string{"SeShutdownPrivilege"}, func() error {
		return wincall.Bool("advapi32.dll", "AbortSystemShutdownW", nil)
	})), nil
}

// lock locks the desktop of the session that it runs in, and returns 1, or else 0. A service has no desktop.
func lock(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	locked, _, _ := windows.NewLazySystemDLL("user32.dll").NewProc("LockWorkStation").Call()
	return value.Int(uint32(locked)), nil
}
