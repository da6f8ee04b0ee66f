// Package rpmname knows when Salt puts the architecture into the name of an RPM package.
package rpmname

import (
	"slices"
	"strings"
)

// Of returns the name of a package on a host of hostArch: "glibc", but "glibc.i686" for a foreign one.
func Of(name, arch, hostArch string) string {
	if arch == "noarch" || family(arch) == family(hostArch) {
		return name
	}
	return name + "." + arch
}

// Split takes a known architecture off the end of a name. Without one, arch is "".
func Split(full string) (name, arch string) {
	if dot := strings.LastIndexByte(full, '.'); dot >= 0 && isArch(full[dot+1:]) {
		return full[:dot], full[dot+1:]
	}
	return full, ""
}

// Normalize drops an architecture that Of would not have added.
func Normalize(full, hostArch string) string {
	if name, arch := Split(full); arch != "" {
		return Of(name, arch, hostArch)
	}
	return full
}

// family gives one name to the architectures that stand in for each other.
func family(arch string) string {
	switch arch {
	case "x86_64", "x86_64_v2":
		return "x86_64"
	case "i386", "i486", "i586", "i686":
		return "i386"
	case "armv5tel", "armv5tejl", "armv6l", "armv6hl", "armv7l", "armv7hl", "armv7hnl":
		return "arm32"
	}
	return arch
}

func isArch(text string) bool {
	return slices.Contains([]string{
		"noarch", "x86_64", "i386", "arm32", "aarch64", "amd64", "athlon", "geode", "ia32e", "ia64",
		"ppc", "ppc64", "ppc64le", "riscv64", "s390", "s390x",
	}, family(text))
}
