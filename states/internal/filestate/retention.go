package filestate

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type retentionArgs struct {
	Name   module.Path        `salt:"name"`
	Retain *value.Dict        `salt:"retain"`
	Format string             `salt:"strptime_format,default=None"`
	_      module.Unsupported `salt:"timezone,default=None"`
}

type datedFile struct {
	name string
	when time.Time
}

// retentionSchedule thins out a folder of backups. It keeps the most recent ones and the first of so many hours, days,
// weeks, months and years, by the time in their names or else by their mtime.
func retentionSchedule(_ context.Context, env *module.Env, a retentionArgs) (module.Result, error) {
	if err := needAbsolute(a.Name, "retention_schedule"); err != nil {
		return refused(err)
	}
	if !pypath.IsDir(string(a.Name)) {
		return failedf("Name provided to file.retention must be a directory")
	}
	files, ignored, err := a.files()
	if err != nil {
		return refused(err)
	}
	retained, deleted, err := a.divide(files)
	if err != nil {
		return refused(err)
	}
	var changes *value.Dict
	if len(deleted) > 0 {
		if err := needTrustedRoot(string(a.Name)); err != nil {
			return refused(err)
		}
		changes = value.DictOf("retained", descending(retained), "deleted", descending(deleted), "ignored", descending(ignored))
	}
	switch {
	case env.Test && changes == nil:
		return unchangedf("0 backups would have been removed from %s.\n", a.Name)
	case env.Test:
		return pendingf(changes, "%d backups would have been removed from %s.\n", len(deleted), a.Name)
	}
	for _, name := range deleted {
		if _, err := fileops.Remove(pypath.Join(string(a.Name), name)); err != nil {
			return refused(err)
		}
	}
	return changedf(changes, "%d backups were removed from %s.\n", len(deleted), a.Name)
}

func descending(names []string) []string {
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(b, a) })
	return names
}

// files returns the entries that have a time, oldest first, and the names of the others.
func (a retentionArgs) files() (files []datedFile, ignored []string, err error) {
	format, err := compileTimeFormat(a.Format)
	if err != nil {
		return nil, nil, err
	}
	entries, err := os.ReadDir(string(a.Name))
	ignored = []string{".", ".."}
	for _, entry := range entries {
		when, dated := format.parse(entry.Name())
		if info, err := entry.Info(); a.Format == "" && err == nil {
			when, dated = info.ModTime(), true
		}
		if dated {
			files = append(files, datedFile{entry.Name(), when})
		} else {
			ignored = append(ignored, entry.Name())
		}
	}
	slices.SortStableFunc(files, func(a, b datedFile) int { return a.when.Compare(b.when) })
	return files, ignored, err
}

func (a retentionArgs) divide(files []datedFile) (retained, deleted []string, err error) {
	if a.Retain.Len() == 0 {
		return nil, nil, module.Errorf("retain has no rule, so every backup would be removed")
	}
	kept := map[string]bool{}
	for rule, given := range a.Retain.Fields() {
		count, err := strconv.Atoi(value.String(given))
		if given == value.Str("all") {
			count, err = len(files), nil
		}
		if _, known := periodOf(rule, datedFile{}); err != nil || count < 0 || !known {
			return nil, nil, module.Errorf("Invalid rule in retain: %s: %s", rule, value.String(given))
		}
		if rule == "first_of_week" {
			count++ // as in Salt, since the turn of the year splits a week in two
		}
		for _, name := range firstOfPeriods(files, rule, count) {
			kept[name] = true
		}
	}
	for _, file := range files {
		if !kept[file.name] {
			deleted = append(deleted, file.name)
		}
	}
	return slices.Collect(maps.Keys(kept)), deleted, nil
}

// firstOfPeriods returns the oldest file of each of the latest periods.
func firstOfPeriods(files []datedFile, rule string, count int) (names []string) {
	last := ""
	for _, file := range files {
		if period, _ := periodOf(rule, file); period != last {
			names, last = append(names, file.name), period
		}
	}
	return names[max(0, len(names)-count):]
}

func periodOf(rule string, file datedFile) (period string, known bool) {
	switch rule {
	case "most_recent":
		return file.name, true
	case "first_of_hour":
		return file.when.Format("2006010215"), true
	case "first_of_day":
		return file.when.Format("20060102"), true
	case "first_of_week":
		_, week := file.when.ISOWeek()
		return file.when.Format("2006 ") + strconv.Itoa(week), true
	case "first_of_month":
		return file.when.Format("200601"), true
	case "first_of_year":
		return file.when.Format("2006"), true
	}
	return "", false
}
