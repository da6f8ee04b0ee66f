package run

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/value"
)

const slotPrefix = "__slot__:"

// fillSlots replaces each slot among the arguments with what its function returns. It changes args alone:
// a list or dict that holds a slot is copied. Like Salt it looks into a dict, a list, and the dicts in a list.
func fillSlots(ctx context.Context, env *module.Env, args *value.Dict) error {
	for key, arg := range args.All() {
		if !holdsSlot(arg) {
			continue
		}
		filled, err := fill(ctx, env, arg)
		if err != nil {
			return err
		}
		args.Store(key, filled)
	}
	return nil
}

func isSlot(v value.Value) bool {
	text, ok := v.(value.Str)
	return ok && strings.HasPrefix(string(text), slotPrefix)
}

func holdsSlot(arg value.Value) bool {
	for _, item := range value.Listify(arg) {
		if isSlot(item) {
			return true
		}
		d, _ := item.(*value.Dict)
		for _, content := range d.All() {
			if isSlot(content) {
				return true
			}
		}
	}
	return false
}

func fill(ctx context.Context, env *module.Env, arg value.Value) (value.Value, error) {
	list, isList := value.Items(arg)
	if !isList {
		return fillItem(ctx, env, arg)
	}
	filled := value.NewList()
	for _, item := range list {
		item, err := fillItem(ctx, env, item)
		if err != nil {
			return nil, err
		}
		filled.Append(item)
	}
	return filled, nil
}

func fillItem(ctx context.Context, env *module.Env, item value.Value) (value.Value, error) {
	d, isDict := item.(*value.Dict)
	if !isDict {
		return evaluateSlot(ctx, env, item)
	}
	filled := value.NewDict()
	for key, content := range d.All() {
		content, err := evaluateSlot(ctx, env, content)
		if err != nil {
			return nil, err
		}
		filled.Store(key, content)
	}
	return filled, nil
}

// evaluateSlot reads "__slot__:salt:module.function(args).key.key ~ suffix". Anything else stays as it is.
func evaluateSlot(ctx context.Context, env *module.Env, v value.Value) (value.Value, error) {
	if !isSlot(v) {
		return v, nil
	}
	text, isSalt := strings.CutPrefix(value.String(v), slotPrefix+"salt:")
	call, rest, ok := parseCall(text)
	if !isSalt || !ok || !env.Functions.Has(env, call.function) {
		env.Log.Warn("Malformed slot: expected __slot__:salt:module.function(arguments)", "id", env.Low.GetStr("__id__"))
		return v, nil
	}
	returned, err := env.CallArgs(ctx, call.function, call.args)
	if err != nil {
		return nil, fmt.Errorf("slot %s: %w", call.function, err)
	}
	selector, suffix, hasSuffix := strings.Cut(rest, "~")
	if _, path, ok := strings.Cut(selector, "."); ok {
		returned = value.OrNone(nested.Get(returned, strings.TrimSpace(path), "."))
	}
	if start, isText := returned.(value.Str); hasSuffix && isText {
		return start + value.Str(strings.TrimSpace(suffix)), nil
	} else if hasSuffix {
		env.Log.Error("Ignoring the suffix of a slot whose result is not a string", "function", call.function)
	}
	return returned, nil
}

type slotCall struct {
	function string
	args     module.Args
}

// parseCall reads a call and returns the text after it. Every argument is text, without quotes and bare spaces.
func parseCall(text string) (call slotCall, rest string, ok bool) {
	function, text, _ := strings.Cut(text, "(")
	call = slotCall{strings.TrimSpace(function), module.ArgsOf()}
	var word strings.Builder
	keyword, quoted, depth := "", false, 0
	for len(text) > 0 {
		c := text[0]
		text = text[1:]
		switch {
		case c == '"' || c == '\'':
			if text, ok = readQuoted(&word, text, c); !ok {
				return call, "", false
			}
			quoted = true
		case c == '\\' && text != "":
			word.WriteByte(text[0])
			text = text[1:]
		case depth == 0 && c == '=':
			keyword = word.String()
			word.Reset()
		case depth == 0 && (c == ',' || c == ')'):
			if keyword != "" {
				call.args.Keywords.Set(keyword, word.String())
			} else if word.Len() > 0 || quoted {
				call.args.Positional = append(call.args.Positional, value.Str(word.String()))
			}
			if c == ')' {
				return call, text, true
			}
			keyword, quoted = "", false
			word.Reset()
		case c > unicode.MaxASCII || !unicode.IsSpace(rune(c)):
			depth += strings.Count("([{", string(c)) - strings.Count(")]}", string(c))
			word.WriteByte(c)
		}
	}
	return call, "", false
}

// readQuoted moves text up to the closing quote into word. A backslash escapes only the quote and itself.
func readQuoted(word *strings.Builder, text string, quote byte) (rest string, closed bool) {
	for i := 0; i < len(text); i++ {
		if text[i] == quote {
			return text[i+1:], true
		}
		if text[i] == '\\' && i+1 < len(text) && (text[i+1] == quote || text[i+1] == '\\') {
			i++
		}
		word.WriteByte(text[i])
	}
	return "", false
}
