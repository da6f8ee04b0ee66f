package filemod

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/pypath"
	"pinch/internal/pyre"
	"pinch/internal/value"
)

func (f *finder) addOption(key string, given value.Value) error {
	if strings.HasPrefix(key, "_") {
		return nil
	}
	if !fileops.Given(given) {
		return fmt.Errorf(`missing value for "%s" option`, key)
	}
	switch text := value.String(given); strings.ToLower(key) {
	case "name":
		return f.byName(namePattern(text), 0)
	case "iname":
		return f.byName(namePattern(text), pyre.IgnoreCase)
	case "regex":
		return f.byName(text, 0)
	case "iregex":
		return f.byName(text, pyre.IgnoreCase)
	case "type":
		return f.byType(text)
	case "owner":
		return f.byAccount(text, "user", f.env.Accounts.UID, func(ids host.Ownership) int { return ids.UID })
	case "group":
		return f.byAccount(text, "group", f.env.Accounts.GID, func(ids host.Ownership) int { return ids.GID })
	case "size":
		return f.bySize(text)
	case "mtime":
		return f.byAge(text)
	case "grep":
		return f.byContent(text)
	case "print":
		f.actions = append(f.actions, f.printer(text))
		return nil
	case "delete":
		f.actions = append(f.actions, f.delete)
		if strings.Contains(text, "a") {
			return nil
		}
		return f.byType(text)
	case "exec":
		run, err := f.runner(text)
		f.actions = append(f.actions, run)
		return err
	}
	return fmt.Errorf(`invalid option "%s"`, key)
}

// namePattern is Salt's loose reading of a shell pattern, in which ? may also stand for nothing.
func namePattern(glob string) string {
	return strings.NewReplacer(".", `\.`, "?", ".?", "*", ".*").Replace(glob) + "$"
}

func compileOption(pattern string, flags pyre.Flags) (*pyre.Regexp, error) {
	re, err := pyre.Compile(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf(`invalid regular expression: "%s"`, pattern)
	}
	return re, nil
}

func (f *finder) byName(pattern string, flags pyre.Flags) error {
	re, err := compileOption(pattern, flags)
	f.nameTests = append(f.nameTests, func(c candidate) (bool, error) {
		m, err := re.Match(pypath.Base(c.path))
		return m != nil, err
	})
	return err
}

func (f *finder) byContent(pattern string) error {
	re, err := compileOption(pattern, 0)
	f.contentTests = append(f.contentTests, func(c candidate) (bool, error) {
		if !c.info.Mode().IsRegular() {
			return false, nil
		}
		return anyWindow(c.path, re.Contains)
	})
	return err
}

func (f *finder) byStat(test func(fs.FileInfo) bool) {
	f.statTests = append(f.statTests, func(c candidate) (bool, error) { return test(c.info), nil })
}

func (f *finder) byType(text string) error {
	letters := strings.Join(listed(text), "")
	for _, letter := range letters {
		if !strings.ContainsRune("bcdflps", letter) {
			return fmt.Errorf(`invalid file type "%c"`, letter)
		}
	}
	f.byStat(func(info fs.FileInfo) bool { return strings.Contains(letters, fileops.TypeLetter(info.Mode())) })
	return nil
}

func (f *finder) byAccount(names, kind string, lookUp func(context.Context, string) (int, bool), idOf func(host.Ownership) int) error {
	var ids []int
	for _, name := range listed(names) {
		id, known := lookUp(f.ctx, name)
		if !known {
			return fmt.Errorf(`no such %s "%s"`, kind, name)
		}
		ids = append(ids, id)
	}
	f.byStat(func(info fs.FileInfo) bool { return slices.Contains(ids, idOf(host.OwnerOf(info))) })
	return nil
}

// cutSign takes a leading + or - off an amount.
func cutSign(text string) (sign, amount string) {
	text = strings.ToLower(strings.TrimSpace(text))
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		return text[:1], text[1:]
	}
	return "", text
}

// bySize reads "10k" as that many, "+10k" as at least and "-10k" as at most.
func (f *finder) bySize(text string) error {
	sign, amount := cutSign(text)
	unit := int64(1)
	for power, letter := range "bkmgt" {
		if number, ok := strings.CutSuffix(amount, string(letter)); ok {
			amount, unit = number, 1<<(10*power)
			break
		}
	}
	count, err := strconv.ParseFloat(strings.TrimSpace(amount), 64)
	if err != nil {
		return fmt.Errorf(`invalid size: "%s"`, text)
	}
	least := int64(count * float64(unit))
	most := least + unit - 1
	switch sign {
	case "+":
		most = math.MaxInt64
	case "-":
		least, most = 0, least
	}
	f.byStat(func(info fs.FileInfo) bool { return least <= info.Size() && info.Size() <= most })
	return nil
}

// byAge reads "1w2d3h4m5s" as at least that old, and with a minus as at most. It rounds down to the last unit named.
func (f *finder) byAge(text string) error {
	sign, rest := cutSign(text)
	var age, resolution float64
	for i, unit := range []float64{7 * 86400, 86400, 3600, 60, 1} {
		number, after, found := strings.Cut(rest, "wdhms"[i:i+1])
		if count, err := strconv.ParseFloat(strings.TrimSpace(number), 64); found && err == nil {
			age, resolution, rest = age+count*unit, unit, after
		}
	}
	if resolution == 0 || rest != "" {
		return fmt.Errorf("invalid time interval: '%s'", text)
	}
	limit := time.Now().Add(-time.Duration(math.Floor(age/resolution)*resolution) * time.Second)
	f.byStat(func(info fs.FileInfo) bool { return info.ModTime().After(limit) == (sign == "-") })
	return nil
}
