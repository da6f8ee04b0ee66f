package dnsutilmod

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"pinch/internal/module"
	"pinch/internal/value"
)

type zoneArgs struct {
	Path string `salt:"zonefile,default=None"`
	Text string `salt:"zone,default=None"`
}

// parseZone returns the settings, SOA fields and records of a zone file, or of the text of one.
func parseZone(_ context.Context, _ *module.Env, a zoneArgs) (value.Value, error) {
	if data, err := os.ReadFile(a.Path); err == nil {
		a.Text = string(data)
	}
	if a.Text == "" {
		return value.Str("Error: Zone data was not found"), nil
	}
	z := zone{value.NewDict()}
	entry := ""
	for i, line := range strings.Split(a.Text, "\n") {
		line, _, _ = strings.Cut(line, ";")
		if entry += " " + line; strings.Contains(entry, "(") && !strings.Contains(entry, ")") {
			continue
		}
		if words := strings.Fields(strings.NewReplacer("(", " ", ")", " ").Replace(entry)); len(words) > 0 && !z.add(words) {
			return nil, module.Errorf("Cannot read line %d of the zone %s: a record needs the class IN, a type and its data", i+1, a.Path)
		}
		entry = ""
	}
	return z.Dict, nil
}

type zone struct{ *value.Dict }

func (z zone) add(words []string) bool {
	if setting, ok := strings.CutPrefix(words[0], "$"); ok && len(words) > 1 {
		z.Set(setting, words[1])
		return true
	}
	class := slices.Index(words, "IN")
	if class < 0 || len(words) < class+3 {
		return false
	}
	origin := z.GetStr("ORIGIN")
	for i, word := range words {
		if word == "@" && origin != "" {
			words[i] = origin
		}
	}
	name, kind, data := words[0], words[class+1], words[class+2:]
	if kind == "SOA" {
		return z.setAuthority(name, data)
	}
	if class == 0 {
		name = origin
	} else if !strings.HasSuffix(name, ".") {
		name += "." + origin
	}
	switch {
	case kind == "NS":
		z.appendTo(kind, value.Str(data[0]))
	case kind == "MX" && len(data) > 1:
		z.appendTo(kind, value.DictOf("priority", data[0], "host", data[1]))
	case class == 2 && (kind == "A" || kind == "AAAA"):
		z.records(kind).Set(name, value.DictOf("TARGET", data[0], "TTL", words[1]))
	default:
		z.records(kind).Set(name, strings.Join(data, " "))
	}
	return true
}

func (z zone) setAuthority(name string, data []string) bool {
	if len(data) < 7 {
		return false
	}
	z.Update(value.DictOf("ORIGIN", name, "NETWORK", "IN", "SOURCE", data[0], "CONTACT", strings.Replace(data[1], ".", "@", 1), "SERIAL", data[2],
		"REFRESH", seconds(data[3]), "RETRY", seconds(data[4]), "EXPIRE", seconds(data[5]), "MINTTL", seconds(data[6])))
	return true
}

func (z zone) appendTo(kind string, item value.Value) {
	earlier, _ := value.Items(value.OrNone(z.Get(kind)))
	z.Set(kind, value.NewList(append(earlier, item)...))
}

func (z zone) records(kind string) *value.Dict {
	records, ok := z.Get(kind).(*value.Dict)
	if !ok {
		records = value.NewDict()
		z.Set(kind, records)
	}
	return records
}

// seconds reads a time such as 3600, 2H or 1D. As in Salt, a week is the most, and stands for what cannot be read.
func seconds(text string) int {
	const week = 7 * 86400
	number := strings.TrimRight(strings.ToUpper(text), "SMHD")
	unit := map[string]int{"": 1, "S": 1, "M": 60, "H": 3600, "D": 86400}[strings.ToUpper(text)[len(number):]]
	if count, err := strconv.Atoi(number); err == nil && unit > 0 {
		return min(count*unit, week)
	}
	return week
}

type serialArgs struct {
	Zone   string `salt:"zone,default=''"`
	Update bool   `salt:"update,default=False"`
}

// serial returns a zone's serial number, of the form YYYYMMDDNN, from a grain. With update it first stores the next one.
func serial(ctx context.Context, env *module.Env, a serialArgs) (value.Value, error) {
	grain := "dnsserial"
	if a.Zone != "" {
		grain += "_" + a.Zone
	}
	stored, today := value.OrNone(env.Grains.Get(grain)), time.Now().Format("20060102")+"01"
	if !a.Update {
		if value.Truth(stored) {
			return stored, nil
		}
		return value.Str(today), nil
	}
	last, _ := strconv.ParseInt(value.String(stored), 10, 64)
	first, _ := strconv.ParseInt(today, 10, 64)
	next := strconv.FormatInt(max(last+1, first), 10)
	_, err := env.Call(ctx, "grains.setval", grain, next)
	return value.Str(next), err
}
