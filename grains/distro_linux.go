package grains

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pinch/internal/value"
)

// distribution names the OS. Formulas branch on these grains, so they keep all of Salt's quirks.
func distribution(ctx context.Context, s *system) (*value.Dict, error) {
	release := s.osRelease()
	grains := s.lsbRelease()
	fullName := strings.TrimSpace(release["NAME"])
	name := shortName(fullName, release["ID"])
	if !grains.Has("lsb_distrib_id") && release != nil {
		grains.Update(lsbFromOSRelease(release))
		if isSUSE(release) {
			name, fullName = "SUSE", suseName(release)
		}
	}
	banner := s.releaseBanner()
	if fullName == "" {
		fullName = cmp.Or(grains.GetStr("lsb_distrib_id"), banner.name, "Linux")
		name = shortName(fullName, "")
	}
	correctLSB(grains, name)

	number := grains.GetStr("lsb_distrib_release")
	if !grains.Has("lsb_distrib_release") {
		number = s.fullestVersion(release, banner)
	}
	codename := strings.TrimSpace(grains.GetStr("lsb_distrib_codename"))
	if codename == "" || strings.Contains(codename, "Red Hat") {
		codename = release.codename(banner.codename)
	}
	if product, ok := release["SUSE_SUPPORT_PRODUCT"]; ok {
		number = release["SUSE_SUPPORT_PRODUCT_VERSION"]
		codename = cmp.Or(release["SUSE_PRETTY_NAME"], product+" "+number)
		if product == "SUSE Linux Micro" {
			fullName = "SL-Micro"
		}
	}

	family := familyOf(name)
	grains.Update(value.DictOf("os", name, "os_family", family, "osfullname", fullName, "oscodename", codename,
		"osrelease", number, "osarch", s.packageArch(ctx, family), "ps", "ps -efHww"))
	grains.Update(releaseParts(name, fullName, number))
	return grains, nil
}

func lsbFromOSRelease(release osRelease) *value.Dict {
	lsb := value.DictOf("lsb_distrib_id", strings.TrimSpace(release["NAME"]))
	if number, ok := release["VERSION_ID"]; ok {
		lsb.Set("lsb_distrib_release", number)
	}
	if vendor, number := release.cpe(); vendor == "opensuse" && number != "" {
		lsb.Set("lsb_distrib_release", number)
	}
	codename, ok := release["VERSION_CODENAME"]
	if !ok {
		codename = release["PRETTY_NAME"]
	}
	lsb.Set("lsb_distrib_codename", codename)
	return lsb
}

func correctLSB(lsb *value.Dict, name string) {
	codename := lsb.GetStr("lsb_distrib_codename")
	// These releases give only their major version in os-release.
	if containsAny(codename, "CentOS Linux 7", "CentOS Linux 8") {
		lsb.Delete("lsb_distrib_release")
	}
	if _, rest, ok := strings.Cut(codename, "("); ok && containsAny(name, "Rocky", "AlmaLinux", "AstraLinuxSE") {
		codename, _, _ = strings.Cut(rest, ")")
		if name == "AstraLinuxSE" {
			codename, _, _ = strings.Cut(strings.ToLower(codename), " ")
		}
		lsb.Set("lsb_distrib_codename", codename)
	}
}

func isSUSE(release osRelease) bool {
	vendor, _ := release.cpe()
	return strings.EqualFold(vendor, "suse") || strings.EqualFold(vendor, "opensuse")
}

func suseName(release osRelease) string {
	switch {
	case release["NAME"] == "openSUSE Leap":
		return "Leap"
	case release["VERSION"] == "Tumbleweed":
		return "Tumbleweed"
	}
	return strings.TrimSpace(release["NAME"])
}

// fullestVersion returns, of all the versions that the host gives, the first with the most parts.
func (s *system) fullestVersion(release osRelease, banner banner) string {
	versions := []string{release["VERSION_ID"], banner.version, parseBanner(release["PRETTY_NAME"]).version}
	if slices.Contains(strings.Fields(release["ID"]+" "+release["ID_LIKE"]), "debian") {
		versions = append(versions, s.read("/etc/debian_version"))
	}
	fullest := ""
	for _, version := range versions {
		if fullest == "" || strings.Count(version, ".") > strings.Count(fullest, ".") {
			fullest = version
		}
	}
	return fullest
}

func (s *system) packageArch(ctx context.Context, family string) string {
	var arch string
	var ok bool
	switch family {
	case "Debian":
		arch, ok = s.run(ctx, "dpkg", "--print-architecture")
	case "RedHat", "Suse":
		arch, ok = s.run(ctx, "rpm", "--eval", "%{_host_cpu}")
	}
	if !ok {
		return machine()
	}
	return arch
}

func releaseParts(name, fullName, number string) *value.Dict {
	if number == "" {
		return nil
	}
	var parts value.Tuple
	for part := range strings.SplitSeq(number, ".") {
		if n, err := strconv.ParseUint(part, 10, 63); err == nil {
			parts = append(parts, value.Int(n))
		} else {
			parts = append(parts, value.Str(part))
		}
	}
	grains := value.DictOf("osrelease_info", parts)
	if major, ok := parts[0].(value.Int); ok {
		grains.Set("osmajorrelease", major)
	}
	switch major := value.String(parts[0]); name {
	case "Debian", "Raspbian", "AlmaLinux":
		grains.Set("osfinger", name+"-"+major)
	case "Ubuntu", "Pop", "NixOS":
		grains.Set("osfinger", fullName+"-"+number)
	default:
		grains.Set("osfinger", fullName+"-"+major)
	}
	return grains
}

// shortName is the grain "os": the full name without "Linux", unless Salt has a name of its own for it.
func shortName(fullName, id string) string {
	switch id + "/" + fullName {
	case "astra/Astra Linux (Orel)":
		return "AstraLinuxCE"
	case "astra/Astra Linux (Smolensk)":
		return "AstraLinuxSE"
	case "pop/Pop!_OS":
		return "Pop"
	}
	name := strings.TrimSpace(regexp.MustCompile(`(?i)\W(?:gnu/)?linux`).ReplaceAllString(fullName, ""))
	key := strings.ToLower(strings.ReplaceAll(name, " ", ""))
	return cmp.Or(map[string]string{
		"alibabaclo": "Alinux", "almalinux": "AlmaLinux", "almalinuxk": "AlmaLinux", "alt": "ALT", "amazonami": "Amazon",
		"arch": "Arch", "archarm": "Arch ARM", "cloudlinux": "CloudLinux", "cloudserve": "CloudLinux", "debian": "Debian",
		"enterprise": "OEL", "fedoraremi": "Fedora", "gentoobase": "Gentoo", "linuxmint": "Mint", "manjarolin": "Manjaro",
		"neon": "KDE neon", "oracleserv": "OEL", "photon": "VMware Photon OS", "pidora": "Fedora", "redhatente": "RedHat",
		"scientific": "ScientificLinux", "sles": "SUSE", "slesexpand": "RES", "univention": "Univention", "void": "Void",
	}[key[:min(len(key), 10)]], name)
}

func familyOf(name string) string {
	switch name {
	case "Ubuntu", "Mint", "Pop", "Raspbian", "Devuan", "Kali", "Parrot OS", "KDE neon", "elementary", "elementary OS",
		"Univention", "Trisquel", "Linaro", "GCEL", "antiX", "Cumulus", "Deepin", "IDMS", "TurnKey", "AstraLinuxCE",
		"AstraLinuxSE", "Mendel", "OSMC":
		return "Debian"
	case "Fedora", "CentOS", "CentOS Stream", "Rocky", "AlmaLinux", "Amazon", "OEL", "CloudLinux", "Virtuozzo", "Alinux",
		"openEuler", "ScientificLinux", "VMware Photon OS", "XCP", "XCP-ng", "XenServer", "OVS", "RES", "Sangoma", "ALT",
		"Chapeau", "Korora", "FedBerry", "GoOSe":
		return "RedHat"
	case "SUSE", "SLED", "SLES_SAP", "openSUSE", "openSUSE Leap", "openSUSE Tumbleweed", "SUSE Enterprise Server":
		return "Suse"
	case "Arch ARM", "Manjaro", "Manjaro ARM", "Antergos", "EndeavourOS":
		return "Arch"
	case "Funtoo":
		return "Gentoo"
	}
	return name
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
