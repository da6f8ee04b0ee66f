package compile

import (
	"slices"

	"pinch/internal/glob"
	"pinch/internal/value"
)

// lowsOf makes one low chunk for each name of each declaration.
func lowsOf(high *value.Dict, orchestrationJID value.Value) []*value.Dict {
	var lows []*value.Dict
	for id, content := range high.Fields() {
		body, _ := content.(*value.Dict)
		if isMeta(id) {
			continue
		}
		for state, args := range declarationsOf(body) {
			low := value.DictOf("state", state, "name", id)
			if !value.IsNone(orchestrationJID) {
				low.Set("__orchestration_jid__", orchestrationJID)
			}
			for _, key := range []string{"__sls__", "__env__", "__sls_included_from__"} {
				if body.Has(key) {
					low.Set(key, body.Get(key))
				}
			}
			low.Set("__id__", id)
			if function, names := readArguments(low, args); function != nil {
				lows = append(lows, expandNames(low, function, names)...)
			}
		}
	}
	return lows
}

// readArguments puts the arguments into low, and returns the two that do not belong there as they are.
func readArguments(low *value.Dict, args []value.Value) (function value.Value, names []value.Value) {
	for _, arg := range args {
		if _, ok := arg.(value.Str); ok {
			function = arg
		}
		entries, _ := arg.(*value.Dict)
		for key, content := range entries.All() {
			_, isText := content.(value.Str)
			switch keyword := value.String(key); {
			case keyword == "names":
				names = append(names, items(content)...)
			case keyword == "name" && !isText:
				low.Set("name", low.Get("__id__"))
			case keyword != "state":
				low.Store(key, content)
			}
		}
	}
	return function, names
}

func expandNames(shared *value.Dict, function value.Value, names []value.Value) []*value.Dict {
	if len(names) == 0 {
		low := shared.DeepCopy()
		low.Set("fun", function)
		return []*value.Dict{low}
	}
	var lows []*value.Dict
	seen := map[string]bool{}
	for _, entry := range names {
		identity := value.Repr(entry)
		if seen[identity] {
			continue
		}
		seen[identity] = true
		low := shared.DeepCopy()
		low.Set("name", entry)
		if _, overrides, ok := FirstEntry(entry); ok {
			low.Set("name", entry.(*value.Dict).Keys()[0])
			for _, override := range items(overrides) {
				args, _ := override.(*value.Dict)
				low.Update(args.DeepCopy())
			}
		}
		low.Set("name_order", len(lows)+1)
		low.Set("fun", function)
		lows = append(lows, low)
	}
	return lows
}

func disabledBy(low *value.Dict, patterns []string) (string, bool) {
	for _, pattern := range patterns {
		if glob.Match(pattern, Function(low)) {
			return pattern, true
		}
	}
	return "", false
}

// demoteWatch turns watch into require for a state module that cannot react to changes.
func demoteWatch(low *value.Dict, opts Options) {
	for _, pair := range [][2]Kind{{Watch, Require}, {WatchAny, RequireAny}} {
		watch, require := pair[0].String(), pair[1].String()
		if low.Has(watch) && !opts.has(field(low, "state")+".mod_watch") {
			low.Set(require, value.NewList(slices.Concat(items(low.Get(require)), items(low.Delete(watch)))...))
		}
	}
}
