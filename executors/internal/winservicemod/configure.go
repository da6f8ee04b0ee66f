//go:build windows

package winservicemod

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/scm"
	"pinch/internal/value"
)

type modifyArgs struct {
	Name           string    `salt:"name"`
	BinPath        *string   `salt:"bin_path,default=None"`
	ExeArgs        *string   `salt:"exe_args,default=None"`
	DisplayName    *string   `salt:"display_name,default=None"`
	Description    *string   `salt:"description,default=None"`
	ServiceType    *string   `salt:"service_type,default=None"`
	StartType      *string   `salt:"start_type,default=None"`
	Delayed        *bool     `salt:"start_delayed,default=None"`
	ErrorControl   *string   `salt:"error_control,default=None"`
	LoadOrderGroup *string   `salt:"load_order_group,default=None"`
	Dependencies   *[]string `salt:"dependencies,default=None"`
	Account        *string   `salt:"account_name,default=None"`
	Password       *string   `salt:"account_password,default=None"`
	Interactive    *bool     `salt:"run_interactive,default=None"`
}

type createArgs struct {
	Name           string         `salt:"name"`
	BinPath        string         `salt:"bin_path"`
	ExeArgs        *string        `salt:"exe_args,default=None"`
	DisplayName    string         `salt:"display_name,default=None"`
	Description    *string        `salt:"description,default=None"`
	ServiceType    string         `salt:"service_type,default=own"`
	StartType      string         `salt:"start_type,default=manual"`
	Delayed        bool           `salt:"start_delayed,default=False"`
	ErrorControl   string         `salt:"error_control,default=normal"`
	LoadOrderGroup *string        `salt:"load_order_group,default=None"`
	Dependencies   *[]string      `salt:"dependencies,default=None"`
	Account        *string        `salt:"account_name,default=.\\LocalSystem"`
	Password       *string        `salt:"account_password,default=None"`
	Interactive    bool           `salt:"run_interactive,default=False"`
	_              module.Ignored `salt:"**kwargs"`
}

// create adds a service that runs bin_path with exe_args, and returns what service.info says of it.
func create(ctx context.Context, env *module.Env, a createArgs) (value.Value, error) {
	settings, err := modifyArgs{
		a.Name, &a.BinPath, a.ExeArgs, new(cmp.Or(a.DisplayName, a.Name)), a.Description, &a.ServiceType, &a.StartType, &a.Delayed,
		&a.ErrorControl, a.LoadOrderGroup, a.Dependencies, a.Account, a.Password, &a.Interactive,
	}.settings(scm.Config{})
	if err != nil {
		return nil, err
	}
	if a.Delayed && settings.Delayed == nil {
		return nil, module.Errorf(`Invalid Parameter: start_delayed requires start_type "auto"`)
	}
	switch err := scm.Create(a.Name, settings); {
	case errors.Is(err, windows.ERROR_SERVICE_EXISTS):
		return nil, module.Errorf("Service Already Exists: %s", a.Name)
	case err != nil:
		return nil, failedTo("Create", a.Name, err)
	}
	return info(ctx, env, nameArgs{a.Name})
}

// modify changes the given settings of a service, and returns them. exe_args counts only together with bin_path.
func modify(_ context.Context, _ *module.Env, a modifyArgs) (value.Value, error) {
	config, err := configOf(a.Name)
	if err != nil {
		return nil, err
	}
	settings, err := a.settings(config)
	if err != nil {
		return nil, err
	}
	changes := describe(settings)
	if a.Delayed != nil && settings.Delayed == nil {
		changes.Set("Warning", `start_delayed: Requires start_type "auto"`)
	}
	return changes, failedTo("Modify", a.Name, scm.Change(a.Name, settings))
}

// settings checks the arguments and turns them into what is to be set on a service that is now as in config.
func (a modifyArgs) settings(config scm.Config) (scm.Settings, error) {
	s := scm.Settings{
		DisplayName: a.DisplayName, Description: a.Description, LoadOrderGroup: a.LoadOrderGroup,
		Dependencies: a.Dependencies, Account: a.Account, Password: a.Password,
	}
	if a.BinPath != nil {
		s.CommandLine = new(`"` + strings.Trim(*a.BinPath, `"'`) + `"`)
		if a.ExeArgs != nil {
			*s.CommandLine += " " + *a.ExeArgs
		}
	}
	var err error
	if s.Type, err = a.serviceType(config.Type); err != nil {
		return s, err
	}
	if a.StartType != nil {
		if config.StartType, err = startTypeOf(*a.StartType); err != nil {
			return s, err
		}
		s.StartType = &config.StartType
	}
	if config.StartType == windows.SERVICE_AUTO_START {
		s.Delayed = a.Delayed
	}
	if a.ErrorControl != nil {
		if config.ErrorControl, err = numberOf("Error Control", *a.ErrorControl, errorControls()); err != nil {
			return s, err
		}
		s.ErrorControl = &config.ErrorControl
	}
	if a.Account != nil && slices.Contains([]string{"LocalSystem", "LocalService", "NetworkService"}, strings.TrimPrefix(*a.Account, `.\`)) {
		s.Password = new("")
	}
	return s, nil
}

func (a modifyArgs) serviceType(current uint32) (*uint32, error) {
	if a.ServiceType == nil && a.Interactive == nil {
		return nil, nil
	}
	flags := current &^ windows.SERVICE_INTERACTIVE_PROCESS
	if a.ServiceType != nil {
		bit, err := numberOf("Service Type", *a.ServiceType, []string{"kernel", "filesystem", "adapter", "recognizer", "own", "share"})
		if err != nil {
			return nil, err
		}
		flags = 1 << bit
	}
	if a.Interactive != nil && *a.Interactive {
		flags |= windows.SERVICE_INTERACTIVE_PROCESS
	}
	return &flags, nil
}

func startTypeOf(name string) (uint32, error) { return numberOf("Start Type", name, startTypes()) }

func numberOf(what, name string, names []string) (uint32, error) {
	index := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
	if index < 0 {
		return 0, module.Errorf("Invalid %s: %s", what, name)
	}
	return uint32(index), nil
}

// describe names the settings as service.info does.
func describe(s scm.Settings) *value.Dict {
	changes := value.NewDict()
	note(changes, "BinaryPath", s.CommandLine)
	if s.Type != nil {
		changes.Set("ServiceType", typeNames(*s.Type))
	}
	if s.StartType != nil {
		changes.Set("StartType", nameOf(*s.StartType, startTypes()))
	}
	if s.ErrorControl != nil {
		changes.Set("ErrorControl", nameOf(*s.ErrorControl, errorControls()))
	}
	note(changes, "ServiceAccount", s.Account)
	if s.Password != nil {
		changes.Set("ServiceAccountPassword", "XXX-REDACTED-XXX")
	}
	note(changes, "LoadOrderGroup", s.LoadOrderGroup)
	note(changes, "Dependencies", s.Dependencies)
	note(changes, "DisplayName", s.DisplayName)
	note(changes, "Description", s.Description)
	note(changes, "StartTypeDelayed", s.Delayed)
	return changes
}

func note[T any](changes *value.Dict, key string, setting *T) {
	if setting != nil {
		changes.Set(key, *setting)
	}
}
