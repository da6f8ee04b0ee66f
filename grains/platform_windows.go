package grains

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"pinch/internal/poll"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// patience bounds a question to a service or a device, which may be busy for minutes while the host starts.
const patience = 5 * time.Second

func platformCollectors() []collector {
	return []collector{
		{"os", operatingSystem},
		{"cpu", cpu},
		{"memory", memory},
		{"firmware", firmware},
		{"domain", patiently(domain)},
		{"timezone", timezone},
		{"disk", patiently(disks)},
		{"reboot", pendingReboot},
	}
}

func patiently(collect func() (*value.Dict, error)) func(context.Context, *system) (*value.Dict, error) {
	return func(ctx context.Context, _ *system) (*value.Dict, error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return poll.Within(ctx, collect)
	}
}

func operatingSystem(context.Context, *system) (*value.Dict, error) {
	info := wininfo.OS()
	release, parts := windowsRelease(info.Caption)
	var servicePack value.Value = value.None
	if info.ServicePack > 0 {
		servicePack = value.Str("SP" + strconv.Itoa(info.ServicePack))
	}
	hostname, err := os.Hostname()
	return value.DictOf(
		"kernel", "Windows", "kernelrelease", info.Version, "kernelversion", info.Version, "nodename", hostname,
		"os", "Windows", "os_family", "Windows", "osfullname", info.Caption, "osmanufacturer", "Microsoft Corporation",
		"osrelease", release, "osrelease_info", parts, "osfinger", "Windows-"+release, "osversion", info.Version,
		"osservicepack", servicePack, "init", "Windows", "ps", "tasklist.exe", "transactional", false,
	), err
}

// windowsRelease turns "Microsoft Windows Server 2012 R2 Standard" into 2012ServerR2 and (2012, 2).
func windowsRelease(caption string) (release string, parts value.Tuple) {
	isServer := strings.Contains(caption, "Server")
	number, revision := "Unknown", ""
	if isServer {
		number = "2019" // for the semi-annual releases, whose names have no year
	}
	for _, word := range slices.Backward(strings.Fields(caption)) { // so that the year of an edition does not count
		if word[0] >= '0' && word[0] <= '9' {
			number = word
		} else if word == "R2" && isServer {
			revision = word
		}
	}
	for part := range strings.FieldsFuncSeq(number+revision, func(r rune) bool { return r == '.' || r == 'R' }) {
		if n, err := strconv.Atoi(part); err == nil {
			parts = append(parts, value.Int(n))
		} else {
			parts = append(parts, value.Str(part))
		}
	}
	if isServer {
		return number + "Server" + revision, parts
	}
	return number, parts
}

func cpu(context.Context, *system) (*value.Dict, error) {
	return value.DictOf(
		"cpuarch", cmp.Or(os.Getenv("PROCESSOR_ARCHITEW6432"), os.Getenv("PROCESSOR_ARCHITECTURE")),
		"num_cpus", wininfo.LogicalProcessors(),
		"cpu_model", wininfo.Text(wininfo.ProcessorKey, "ProcessorNameString"),
		"num_gpus", 0, "gpus", value.NewList(), // Salt looks for none on Windows
	), nil
}

func memory(context.Context, *system) (*value.Dict, error) {
	physical, _, err := wininfo.Memory()
	return value.DictOf("mem_total", int(physical.Total>>20)), err
}

func domain() (*value.Dict, error) {
	name, kind, err := wininfo.Membership()
	if err != nil {
		return nil, err
	}
	return value.DictOf("windowsdomain", meaningful(name, notAvailable), "windowsdomaintype", meaningful(kind, notAvailable)), nil
}

// timezone is the name in the settings' list, such as "(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna".
func timezone(context.Context, *system) (*value.Dict, error) {
	path := wininfo.VersionKey + `\Time Zones\` + wininfo.Text(`SYSTEM\CurrentControlSet\Control\TimeZoneInformation`, "TimeZoneKeyName")
	var translated string
	if key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.QUERY_VALUE); err == nil {
		defer key.Close()
		translated, _ = key.GetMUIStringValue("MUI_Display")
	}
	return value.DictOf("timezone", meaningful(cmp.Or(translated, wininfo.Text(path, "Display")), notAvailable)), nil
}

func pendingReboot(context.Context, *system) (*value.Dict, error) {
	return value.DictOf("pending_reboot", wininfo.PendingReboot().Any()), nil
}

func account(context.Context) *value.Dict {
	name, qualified, err := wininfo.Account()
	if err != nil {
		name = os.Getenv("USERNAME")
	} else if name != "SYSTEM" {
		name = qualified
	}
	return value.DictOf("shell", cmp.Or(os.Getenv("COMSPEC"), `C:\Windows\system32\cmd.exe`), "username", name, "groupname", "")
}

// localeSettings gives names as the C library does, such as English_United States, 1252 and Pacific Standard Time.
func localeSettings() (language, encoding value.Value, zone string) {
	const englishLanguage, englishCountry, ansiCodePage, daylightSaving = 0x1001, 0x1002, 0x1004, 2
	ask := func(field uintptr) string {
		var answer [128]uint16
		_, _, _ = wininfo.Kernel32("GetLocaleInfoEx").Call(0, field, uintptr(unsafe.Pointer(&answer)), uintptr(len(answer)))
		return windows.UTF16ToString(answer[:])
	}
	var info windows.Timezoneinformation
	if period, _ := windows.GetTimeZoneInformation(&info); period == daylightSaving {
		info.StandardName = info.DaylightName
	}
	return value.Str(ask(englishLanguage) + "_" + ask(englishCountry)), value.Str(ask(ansiCodePage)), windows.UTF16ToString(info.StandardName[:])
}

// What makers leave in the firmware in place of a serial number or version, of their own name, and of anything else.
const (
	noNumber     = `^0+$|^0?1234567|sernum|part[_-]?number|specified|filled|applicable`
	noMaker      = `manufacturer|to be filled|available|asset|^not`
	notAvailable = `to be filled|un(known|specified)|no(t|ne)? (asset|provided|defined|available|present|specified)`
)

// meaningful gives None for a text that is empty or a placeholder.
func meaningful(text, placeholders string) value.Value {
	if regexp.MustCompile(`(?i)^$|^none|` + placeholders).MatchString(text) {
		return value.None
	}
	return value.Str(text)
}
