package rpmmod

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pkgjob"
	"pinch/internal/value"
	"pinch/pkgmgr"
)

type infoArgs struct {
	packagesArgs
	Attr        value.Value `salt:"attr,default=None"`
	AllVersions bool        `salt:"all_versions,default=False"`
}

// field is a key of the return, and the query format that gives it.
type field struct{ key, format string }

func infoFields() []field {
	return []field{
		{"relocations", "%|PREFIXES?{[%{PREFIXES} ]}:{(not relocatable)}|"},
		{"version", "%{VERSION}"},
		{"vendor", "%{VENDOR}"},
		{"release", "%{RELEASE}"},
		{"epoch", "%|EPOCH?{%{EPOCH}}|"},
		{"build_date_time_t", "%{BUILDTIME}"},
		{"build_date", "%{BUILDTIME}"},
		{"install_date_time_t", "%{INSTALLTIME}"},
		{"install_date", "%{INSTALLTIME}"},
		{"build_host", "%{BUILDHOST}"},
		{"group", "%{GROUP}"},
		{"source_rpm", "%{SOURCERPM}"},
		{"size", "%{LONGSIZE}"},
		{"arch", "%{ARCH}"},
		{"license", "%|LICENSE?{%{LICENSE}}|"},
		{"signature", "%|DSAHEADER?{%{DSAHEADER:pgpsig}}:{%{RSAHEADER:pgpsig}}|"},
		{"packager", "%|PACKAGER?{%{PACKAGER}}|"},
		{"url", "%|URL?{%{URL}}|"},
		{"summary", "%{SUMMARY}"},
		{"description", "%{DESCRIPTION}"},
	}
}

const (
	endOfField  = "\x1f"
	endOfRecord = "\x1e"
)

// info describes the newest installed version of the named packages, or of all. attr picks fields, and
// all_versions gives a list for each package.
func info(ctx context.Context, _ *module.Env, a infoArgs) (value.Value, error) {
	fields := infoFields()
	if wanted := pkgjob.Split(a.Attr); len(wanted) > 0 {
		fields = slices.DeleteFunc(fields, func(f field) bool { return !slices.Contains(wanted, f.key) })
		if len(fields) == 0 && !slices.Contains(wanted, "name") && !slices.Contains(wanted, "edition") {
			return nil, module.Errorf("No valid attributes found.")
		}
	}
	records, err := a.records(ctx, append(fields, field{"edition", "%|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}"}, field{"name", "%{NAME}"}))
	slices.SortStableFunc(records, func(a, b *value.Dict) int { return pkgmgr.CompareRPM(b.GetStr("edition"), a.GetStr("edition")) })
	byName := value.NewDict()
	for _, record := range records {
		switch name := value.String(record.Delete("name")); {
		case name == "gpg-pubkey":
		case a.AllVersions:
			byName.Set(name, append(value.Listify(byName.Get(name)), record))
		case !byName.Has(name):
			record.Delete("edition")
			byName.Set(name, record)
		}
	}
	return byName, err
}

func (a infoArgs) records(ctx context.Context, fields []field) ([]*value.Dict, error) {
	format := "--queryformat=" + endOfRecord
	for _, f := range fields {
		format += f.format + endOfField
	}
	// rpm says on the same stream, and in its exit code, that a package is not installed.
	out, err := host.Run(ctx, host.Command{Argv: a.argv("--query", format), Env: []string{"LC_ALL=C", "TZ=UTC"}})
	var records []*value.Dict
	for text := range strings.SplitSeq(out.Stdout, endOfRecord) {
		contents := strings.Split(text, endOfField)
		if len(contents) <= len(fields) {
			continue
		}
		record := value.NewDict()
		for i, f := range fields {
			if content := strings.TrimSpace(contents[i]); content != "" {
				record.Set(f.key, convert(f.key, content))
			}
		}
		records = append(records, record)
	}
	return records, err
}

func convert(key, content string) any {
	seconds, err := strconv.ParseInt(content, 10, 64)
	switch {
	case err == nil && strings.HasSuffix(key, "_time_t"):
		return seconds
	case err == nil && strings.HasSuffix(key, "_date"):
		return time.Unix(seconds, 0).UTC().Format(time.RFC3339)
	}
	return content
}
