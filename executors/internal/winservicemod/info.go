//go:build windows

package winservicemod

import (
	"context"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/scm"
	"pinch/internal/value"
)

// info returns the configuration and status of a service.
func info(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	config, err := configOf(a.Name)
	if err != nil {
		return nil, err
	}
	now, err := scm.QueryStatus(a.Name)
	if err != nil {
		return nil, failedTo("Open", a.Name, err)
	}
	var description value.Value = value.None
	if config.DescriptionErr != nil {
		description = value.Str("Failed to get description")
	} else if config.Description != nil {
		description = value.Str(*config.Description)
	}
	return value.DictOf(
		"sid", sidOf(a.Name),
		"BinaryPath", config.CommandLine,
		"LoadOrderGroup", config.LoadOrderGroup,
		"TagID", int(config.Tag),
		"Dependencies", config.Dependencies,
		"ServiceAccount", config.Account,
		"DisplayName", config.DisplayName,
		"Description", description,
		"Status_ServiceCode", int(now.ServiceSpecificExitCode),
		"Status_CheckPoint", int(now.CheckPoint),
		"Status_WaitHint", int(now.WaitHint),
		"StartTypeDelayed", config.Delayed,
		"ServiceType", typeNames(config.Type),
		"ControlsAccepted", flagNames(now.ControlsAccepted, "Stop", "Pause/Continue", "Shutdown", "Change Parameters", "Netbind Change",
			"Hardware Profile Change", "Power Event", "Session Change", "Pre-Shutdown", "Time Change", "Trigger Event"),
		"Status_ExitCode", exitCodeName(now.Win32ExitCode),
		"StartType", nameOf(config.StartType, startTypes()),
		"ErrorControl", nameOf(config.ErrorControl, errorControls()),
		"Status", nameOf(now.CurrentState,
			[]string{1: "Stopped", "Start Pending", "Stop Pending", "Running", "Continue Pending", "Pause Pending", "Paused"}),
	), nil
}

// getSID returns the security identifier of a service.
func getSID(_ context.Context, _ *module.Env, a nameArgs) (value.Value, error) {
	_, err := configOf(a.Name)
	return value.Str(sidOf(a.Name)), err
}

func sidOf(name string) string {
	sid, _, _, err := windows.LookupSID("", `NT Service\`+name)
	if err != nil {
		return "Failed to get SID"
	}
	return sid.String()
}

// startTypes and errorControls hold each name at the index of its number.
func startTypes() []string    { return []string{"Boot", "System", "Auto", "Manual", "Disabled"} }
func errorControls() []string { return []string{"Ignore", "Normal", "Severe", "Critical"} }

func nameOf(number uint32, names []string) value.Value {
	if int(number) < len(names) && names[number] != "" {
		return value.Str(names[number])
	}
	return value.Int(number)
}

func typeNames(serviceType uint32) value.Value {
	return flagNames(serviceType, "Kernel Driver", "File System Driver", "Adapter Driver", "Recognizer Driver",
		"Win32 Own Process", "Win32 Share Process", "", "", "Interactive")
}

// flagNames lists the names of the bits that are set, lowest first, or gives the number if none has a name.
func flagNames(flags uint32, names ...string) value.Value {
	var set []string
	for bit, name := range names {
		if flags&(1<<bit) != 0 && name != "" {
			set = append(set, name)
		}
	}
	if set == nil {
		return value.Int(flags)
	}
	return value.Of(set)
}

func exitCodeName(code uint32) value.Value {
	switch windows.Errno(code) {
	case windows.ERROR_SUCCESS:
		return value.Str("No Error")
	case windows.ERROR_SERVICE_SPECIFIC_ERROR:
		return value.Str("Service Specific Error")
	}
	return value.Int(code)
}
