package grains

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"pinch/internal/value"
)

// osRelease holds the fields of os-release. It is nil on a host without that file.
type osRelease map[string]string

func (s *system) osRelease() osRelease {
	text, ok := s.lookup("/etc/os-release")
	if !ok {
		if text, ok = s.lookup("/usr/lib/os-release"); !ok {
			return nil
		}
	}
	release := osRelease{"NAME": "Linux", "ID": "linux", "PRETTY_NAME": "Linux"}
	unescape := strings.NewReplacer(`\$`, `$`, `\"`, `"`, `\'`, `'`, `\\`, `\`, "\\`", "`")
	for line := range strings.Lines(text) {
		if key, field, ok := cutPair(line, "="); ok {
			release[key] = unescape.Replace(unquote(field))
		}
	}
	return release
}

func unquote(text string) string {
	if len(text) >= 2 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		return text[1 : len(text)-1]
	}
	return text
}

// cpe reads both forms of CPE_NAME: cpe:/o:vendor:product:version and cpe:2.3:o:vendor:product:version.
func (r osRelease) cpe() (vendor, version string) {
	parts := strings.Split(strings.Replace(r["CPE_NAME"], "cpe:2.3:", "cpe:/", 1), ":")
	if len(parts) < 5 {
		return "", ""
	}
	return parts[2], strings.TrimPrefix(parts[4], "*")
}

func (r osRelease) codename(fallback string) string {
	for _, key := range []string{"VERSION_CODENAME", "UBUNTU_CODENAME"} {
		if codename, ok := r[key]; ok {
			return codename
		}
	}
	if found := regexp.MustCompile(`\((\D+)\)|,\s*(\D+)`).FindStringSubmatch(r["VERSION"]); found != nil {
		return cmp.Or(found[1], found[2])
	}
	return fallback
}

// lsbRelease returns the lsb_distrib grains that /etc/lsb-release gives.
func (s *system) lsbRelease() *value.Dict {
	grains := value.NewDict()
	if text := s.read("/etc/lsb-release"); text != "" {
		field := regexp.MustCompile(`(?m)^(DISTRIB_(?:ID|RELEASE|CODENAME|DESCRIPTION))=['"]?([\pL\w .\-]+)`)
		for _, found := range field.FindAllStringSubmatch(text, -1) {
			grains.Set("lsb_"+strings.ToLower(found[1]), strings.TrimSpace(found[2]))
		}
	}
	return grains
}

// banner is a line such as "CentOS Linux release 7.9.2009 (Core)".
type banner struct{ name, version, codename string }

func parseBanner(line string) banner {
	found := regexp.MustCompile(`^(.+?)(?: release)? *(\d[\d.+\-a-z]*)(?: LTS)? *(?:\((.*)\)[^)]*)?$`).FindStringSubmatch(line)
	if found == nil {
		return banner{name: line}
	}
	return banner{found[1], found[2], found[3]}
}

// releaseBanner reads the distribution's own file, such as /etc/redhat-release.
func (s *system) releaseBanner() banner {
	general := []string{
		"debian_version", "lsb-release", "oem-release", "os-release", "system-release", "plesk-release",
		"iredmail-release", "board-release", "ec2_version",
	}
	for _, file := range s.glob("/etc/*[-_][rv]e*") {
		name := path.Base(file)
		if slices.Contains(general, name) || !slices.Contains([]string{"release", "version"}, name[strings.LastIndexAny(name, "-_")+1:]) {
			continue
		}
		if line, _, _ := strings.Cut(s.read(file), "\n"); line != "" {
			return parseBanner(strings.TrimSpace(line))
		}
	}
	return banner{}
}
