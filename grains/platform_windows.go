package grains

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"pinch/internal/value"
)

func platformCollectors() []collector { return []collector{{"os", windowsOS}, {"cpu", windowsCPU}} }

func machineSetting(path, name string) string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	text, _, _ := key.GetStringValue(name)
	return strings.TrimSpace(text)
}

func windowsOS(context.Context, *system) (*value.Dict, error) {
	const firstBuildOf11 = 22000
	info := windows.RtlGetVersion()
	product := machineSetting(`SOFTWARE\Microsoft\Windows NT\CurrentVersion`, "ProductName")
	if info.BuildNumber >= firstBuildOf11 {
		product = strings.Replace(product, "Windows 10", "Windows 11", 1) // the registry was never updated
	}
	release, parts := windowsRelease(product)
	build := fmt.Sprintf("%d.%d.%d", info.MajorVersion, info.MinorVersion, info.BuildNumber)
	hostname, err := os.Hostname()
	return value.DictOf(
		"kernel", "Windows", "kernelrelease", build, "kernelversion", build, "nodename", hostname,
		"os", "Windows", "os_family", "Windows", "osfullname", "Microsoft "+product, "osmanufacturer", "Microsoft Corporation",
		"osrelease", release, "osrelease_info", parts, "osfinger", "Windows-"+release, "osversion", build,
		"init", "Windows", "ps", "tasklist.exe",
	), err
}

// windowsRelease turns "Windows Server 2012 R2 Standard" into 2012ServerR2 and (2012, 2).
func windowsRelease(product string) (release string, parts value.Tuple) {
	number, revision := "Unknown", ""
	for word := range strings.FieldsSeq(product) {
		if word[0] >= '0' && word[0] <= '9' {
			number = word
		} else if word == "R2" {
			revision = word
		}
	}
	for part := range strings.FieldsFuncSeq(number+revision, func(r rune) bool { return r == '.' || r == 'R' }) {
		if n, err := strconv.Atoi(part); err == nil {
			parts = append(parts, value.Int(n))
		}
	}
	if strings.Contains(product, "Server") {
		return number + "Server" + revision, parts
	}
	return number, parts
}

func windowsCPU(context.Context, *system) (*value.Dict, error) {
	return value.DictOf(
		"cpuarch", cmp.Or(os.Getenv("PROCESSOR_ARCHITEW6432"), os.Getenv("PROCESSOR_ARCHITECTURE")),
		"num_cpus", runtime.NumCPU(),
		"cpu_model", machineSetting(`HARDWARE\DESCRIPTION\System\CentralProcessor\0`, "ProcessorNameString"),
	), nil
}
