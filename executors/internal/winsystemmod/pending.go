//go:build windows

package winsystemmod

import (
	"context"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// getPendingReboot reports whether any change waits for a reboot.
func getPendingReboot(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(wininfo.PendingReboot().Any()), nil
}

// getPendingRebootDetails says for each kind of change whether one waits for a reboot.
func getPendingRebootDetails(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	r := wininfo.PendingReboot()
	return value.DictOf(
		"Pending Component Servicing", r.ComponentServicing, "Pending Computer Rename", r.Rename, "Pending DVD Reboot", r.DVD,
		"Pending File Rename", r.FileRename, "Pending Join Domain", r.DomainJoin, "Pending ServerManager", r.ServerManager,
		"Pending Update", r.Update, "Pending Windows Update", r.WindowsUpdate, "Reboot Required Witnessed", r.Witnessed,
		"Volatile Update Exe", r.UpdateExe,
	), nil
}

// getPendingComponentServicing reports whether a change to a part of Windows waits for a reboot.
func getPendingComponentServicing(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(wininfo.PendingReboot().ComponentServicing), nil
}

// getPendingDomainJoin reports whether joining a domain waits for a reboot.
func getPendingDomainJoin(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(wininfo.PendingReboot().DomainJoin), nil
}

// getPendingFileRename reports whether files are to be replaced or removed at the next boot.
func getPendingFileRename(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(wininfo.PendingReboot().FileRename), nil
}

// getPendingServerManager reports whether Server Manager waits for a reboot.
func getPendingServerManager(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(wininfo.PendingReboot().ServerManager), nil
}

// getPendingUpdate reports whether an update waits for a reboot, or has yet to report on one.
func getPendingUpdate(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(wininfo.PendingReboot().Update), nil
}

// getPendingWindowsUpdate reports whether Windows Update has asked for a reboot.
func getPendingWindowsUpdate(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(wininfo.PendingReboot().WindowsUpdate), nil
}

// getWitnessed reports whether set_reboot_required_witnessed has been called since the host started.
func getWitnessed(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	return value.Bool(wininfo.PendingReboot().Witnessed), nil
}

// setWitnessed notes, until the next boot, that something has asked for a reboot.
func setWitnessed(ctx context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	return env.Call(ctx, "reg.set_value", "HKLM", wininfo.WitnessKey, wininfo.WitnessName, 1, "REG_DWORD", module.Kw("volatile", true))
}
