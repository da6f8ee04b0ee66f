//go:build windows

// Package winsystemstate is the system state module, which only Windows has.
package winsystemstate

import (
	"context"
	"fmt"
	"strings"

	"pinch/internal/module"
	"pinch/internal/systool"
	"pinch/internal/value"
)

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("computer_desc", computerDesc),
		module.DefState("computer_description", computerDesc),
		module.DefState("computer_name", computerName),
		module.DefState("hostname", hostname),
		module.DefState("join_domain", joinDomain),
		module.DefState("reboot", reboot),
		module.DefState("shutdown", shutdown),
		module.DefState("workgroup", workgroup),
	}
}

type nameArgs struct {
	Name string `salt:"name"`
}

func change(old, now string) *value.Dict { return value.DictOf("old", old, "new", now) }

// computerDesc makes sure that the host has a description.
func computerDesc(ctx context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	before, err := systool.CallText(ctx, env, "system.get_computer_desc")
	switch {
	case err != nil || before == a.Name:
		return module.Unchanged(fmt.Sprintf("Computer description already set to '%s'", a.Name)), err
	case env.Test:
		return module.Pending(fmt.Sprintf("Computer description will be changed to '%s'", a.Name), nil), nil
	}
	if set, err := systool.CallDict(ctx, env, "system.set_computer_desc", a.Name); set.Len() == 0 {
		return module.Failedf("Unable to set computer description to '%s'", a.Name), err
	}
	return module.Changed(fmt.Sprintf("Computer description successfully changed to '%s'", a.Name), change(before, a.Name)), nil
}

// names returns the host's name, and the one that it will have after a reboot.
func names(ctx context.Context, env *module.Env) (current, next string, err error) {
	if current, err = systool.CallText(ctx, env, "system.get_computer_name"); err != nil {
		return "", "", err
	}
	pending, err := env.Call(ctx, "system.get_pending_computer_name")
	if value.Truth(pending) {
		return current, value.String(pending), err
	}
	return current, current, err
}

// computerName makes sure that the host has a name, or gets it at its next boot.
func computerName(ctx context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	current, next, err := names(ctx, env)
	switch {
	case err != nil || strings.EqualFold(next, a.Name) && next == current:
		return module.Unchanged(fmt.Sprintf("Computer name already set to '%s'", a.Name)), err
	case strings.EqualFold(next, a.Name):
		return module.Unchanged(fmt.Sprintf("The current computer name is '%s', but will be changed to '%s' on the next reboot", current, a.Name)), nil
	case env.Test:
		return module.Pending(fmt.Sprintf("Computer name will be changed to '%s'", a.Name), nil), nil
	}
	if set, err := systool.CallDict(ctx, env, "system.set_computer_name", a.Name); set.Len() == 0 {
		return module.Failedf("Unable to set computer name to '%s'", a.Name), err
	}
	comment := fmt.Sprintf("Computer name successfully set to '%s'", a.Name)
	if !strings.EqualFold(current, a.Name) {
		comment += " (reboot required for change to take effect)"
	}
	return module.Changed(comment, change(current, a.Name)), nil
}

// hostname is computer_name that also renames the host's account in its domain.
func hostname(ctx context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	current, next, err := names(ctx, env)
	later := fmt.Sprintf("The current hostname is '%s', but will be changed to '%s' on the next reboot", current, a.Name)
	switch {
	case err != nil || strings.EqualFold(next, a.Name) && next == current:
		return module.Unchanged(fmt.Sprintf("Hostname is already set to '%s'", a.Name)), err
	case strings.EqualFold(next, a.Name):
		return module.Unchanged(later), nil
	case env.Test:
		return module.Pending(fmt.Sprintf("Hostname will be changed to '%s'", a.Name), nil), nil
	}
	if _, err := env.Call(ctx, "system.set_hostname", a.Name); err != nil {
		return module.Failed(err.Error()), nil
	}
	return module.Changed(later, value.DictOf("hostname", a.Name)), nil
}

// workgroup makes sure that the host is in a workgroup.
func workgroup(ctx context.Context, env *module.Env, a nameArgs) (module.Result, error) {
	member, err := systool.CallDict(ctx, env, "system.get_domain_workgroup")
	current, wanted := strings.ToUpper(member.GetStr("Domain")+member.GetStr("Workgroup")), strings.ToUpper(a.Name)
	result := module.Changed(fmt.Sprintf("The workgroup has been changed from '%s' to '%s'", current, wanted), change(current, wanted))
	switch {
	case err != nil || current == wanted:
		result = module.Unchanged(fmt.Sprintf("Workgroup is already set to '%s'", wanted))
	case env.Test:
		result = module.Pending(fmt.Sprintf("Computer will be joined to workgroup '%s'", a.Name), nil)
	default:
		var worked bool
		if worked, err = systool.CallTrue(ctx, env, "system.set_domain_workgroup", wanted); !worked {
			result = module.Failedf("Unable to join the requested workgroup '%s'", wanted)
		}
	}
	return result.With("name", wanted), err
}

type joinArgs struct {
	Name     string      `salt:"name"`
	Username value.Value `salt:"username,default=None"`
	Password value.Value `salt:"password,default=None"`
	OU       value.Value `salt:"account_ou,default=None"`
	Exists   bool        `salt:"account_exists,default=False"`
	Restart  bool        `salt:"restart,default=False"`
}

// joinDomain makes sure that the host is in an Active Directory domain.
func joinDomain(ctx context.Context, env *module.Env, a joinArgs) (module.Result, error) {
	member, err := systool.CallDict(ctx, env, "system.get_domain_workgroup")
	current := "Workgroup"
	if member.Has("Domain") {
		current = member.GetStr("Domain")
	}
	switch {
	case err != nil || strings.EqualFold(current, a.Name):
		return module.Unchanged(fmt.Sprintf("Computer already added to '%s'", a.Name)), err
	case env.Test:
		return module.Pending(fmt.Sprintf("Computer will be added to '%s'", a.Name), nil), nil
	}
	joined, err := systool.CallDict(ctx, env, "system.join_domain", a.Name, a.Username, a.Password, a.OU, a.Exists, a.Restart)
	if err != nil {
		return module.Failedf("Computer failed to join '%s': %v", a.Name, err), nil
	}
	next := "System needs to be restarted"
	if joined.GetBool("Restart") {
		next = "System will restart"
	}
	return module.Changed(fmt.Sprintf("Computer added to '%s'\n%s", a.Name, next), change(current, a.Name)), nil
}

type countdown struct {
	Name       module.Ignored `salt:"name"`
	Message    value.Value    `salt:"message,default=None"`
	Timeout    value.Value    `salt:"timeout,default=5"`
	ForceClose bool           `salt:"force_close,default=True"`
}

type rebootArgs struct {
	countdown
	InSeconds   bool `salt:"in_seconds,default=False"`
	OnlyPending bool `salt:"only_on_pending_reboot,default=True"`
}

type shutdownArgs struct {
	countdown
	Reboot      bool `salt:"reboot,default=False"`
	InSeconds   bool `salt:"in_seconds,default=False"`
	OnlyPending bool `salt:"only_on_pending_reboot,default=False"`
}

// reboot schedules a reboot, by default only if a change waits for one.
func reboot(ctx context.Context, env *module.Env, a rebootArgs) (module.Result, error) {
	return shutdown(ctx, env, shutdownArgs{a.countdown, true, a.InSeconds, a.OnlyPending})
}

// shutdown schedules a shutdown, or a reboot, in timeout minutes or seconds.
func shutdown(ctx context.Context, env *module.Env, a shutdownArgs) (module.Result, error) {
	action := "shutdown"
	if a.Reboot {
		action = "reboot"
	}
	pending, err := systool.CallTrue(ctx, env, "system.get_pending_reboot")
	switch skip := a.OnlyPending && !pending; {
	case err != nil || skip && env.Test:
		return module.Unchanged("System " + action + " will be skipped because no reboot is pending"), err
	case skip:
		return module.Unchanged("System " + action + " has been skipped because no reboot was pending"), nil
	case env.Test:
		return module.Pending("Will attempt to schedule a "+action, nil), nil
	}
	if worked, err := systool.CallTrue(ctx, env, "system.shutdown", a.Message, a.Timeout, a.ForceClose, a.Reboot, a.InSeconds); !worked {
		return module.Failedf("Request to %s failed", action), err
	}
	return module.Changed("Request to "+action+" was successful", change("No reboot or shutdown was scheduled", "A "+action+" has been scheduled")), nil
}
