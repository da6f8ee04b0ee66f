package job

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/yaml"
)

const keywordMarker = "__kwarg__"

// ErrInvalidKeywords says that the job's function was not called, since it does not take some of the keywords.
var ErrInvalidKeywords = errors.New("The following keyword arguments are not valid")

// ParseCommandLine types the words of a command line as the salt command does before it publishes them.
// The values of the keywords in verbatim stay text.
func ParseCommandLine(words, verbatim []string) []value.Value {
	var args []value.Value
	keywords := value.DictOf(keywordMarker, true)
	for _, word := range words {
		switch name, text, isKeyword := cutKeyword(word); {
		case !isKeyword:
			args = append(args, keepJobID(yaml.ParseArg(word)))
		case slices.Contains(verbatim, name):
			keywords.Set(name, text)
		default:
			keywords.Set(name, yaml.ParseArg(text))
		}
	}
	if keywords.Len() > 1 {
		args = append(args, keywords)
	}
	return args
}

// keepJobID leaves a job id as text, since it does not fit in the wire's integers.
func keepJobID(arg value.Value) value.Value {
	if _, isInteger := value.AsBig(arg); isInteger && len(value.Repr(arg)) == len("20060102150405000000") {
		return value.Str(value.Repr(arg))
	}
	return arg
}

// cutKeyword splits "name=value". A comparison such as "a==b" is no keyword, nor is text of several lines.
func cutKeyword(word string) (name, text string, ok bool) {
	name, text, ok = strings.Cut(word, "=")
	text = strings.TrimSuffix(text, "\n")
	if !ok || name == "" || strings.HasPrefix(text, "=") || strings.Contains(text, "\n") {
		return "", "", false
	}
	for i, r := range name {
		startsName := r == '_' || unicode.IsLetter(r)
		continuesName := i > 0 && (unicode.IsNumber(r) || r == '.' || r == '-')
		if !startsName && !continuesName {
			return "", "", false
		}
	}
	return name, text, true
}

// bindPublished sorts a publication's arguments into positional and keyword ones. A function that takes any
// keyword also gets the publication's fields, as __pub_jid and so on.
func bindPublished(sig *module.Signature, raw []value.Value, publication *value.Dict) (module.Args, error) {
	args := module.Args{Keywords: value.NewDict()}
	for _, arg := range raw {
		arg = value.DeepCopy(arg) // the return echoes the arguments as they came
		if d, ok := arg.(*value.Dict); ok && d.Get(keywordMarker) == value.Value(value.True) {
			d.Delete(keywordMarker)
			args.Keywords.Update(d)
			continue
		}
		word, _ := arg.(value.Str)
		if name, text, ok := cutKeyword(string(word)); ok && !isScheduled(publication) {
			args.Keywords.Set(name, yaml.ParseArg(text))
		} else {
			args.Positional = append(args.Positional, arg)
		}
	}

	if sig.VarKeywords != "" {
		for field, v := range publication.Fields() {
			if field != ReturnAs {
				args.Keywords.Set("__pub_"+field, v)
			}
		}
		return args, nil
	}
	var invalid []string
	for name, v := range args.Keywords.Fields() {
		if !sig.Takes(name) {
			invalid = append(invalid, name+"="+value.String(v))
		}
	}
	if len(invalid) > 0 {
		return args, module.Invalidf("%w: %s", ErrInvalidKeywords, strings.Join(invalid, ", "))
	}
	return args, nil
}
