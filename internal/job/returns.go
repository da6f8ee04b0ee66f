package job

import "pinch/internal/value"

// ReturnLoad is the "_return" load for a publication's result.
func ReturnLoad(publication *value.Dict, result Result) *value.Dict {
	load := value.DictOf("success", result.Retcode == 0, "return", result.Return, "retcode", result.Retcode)
	echoPublication(load, publication)
	if result.Outputter != "" {
		load.Set("out", result.Outputter)
	}
	return load
}

// severalReturnLoad gives each field per function: by name, or in a list if ordered.
func severalReturnLoad(publication *value.Dict, names []value.Value, results []Result, ordered bool) *value.Dict {
	collect := func(field func(Result) any) value.Value {
		list, byName := value.NewList(), value.NewDict()
		for i, result := range results {
			list.Append(value.Of(field(result)))
			byName.Set(value.String(names[i]), field(result))
		}
		if ordered {
			return list
		}
		return byName
	}
	load := value.DictOf(
		"return", collect(func(r Result) any { return r.Return }),
		"retcode", collect(func(r Result) any { return r.Retcode }),
		"success", collect(func(r Result) any { return r.Retcode == 0 }),
	)
	echoPublication(load, publication)
	return load
}

func echoPublication(load, publication *value.Dict) {
	copyFields(load, publication, "jid", "fun")
	load.Set("fun_args", publication.Get("arg"))
	copyFields(load, publication, "user", "master_id", "schedule", "fun_args", ReturnAs)
	if metadata := publication.GetDict("metadata"); metadata != nil {
		load.Set("metadata", metadata)
	}
}

func copyFields(into, from *value.Dict, names ...string) {
	for _, name := range names {
		if v := from.Get(name); v != nil {
			into.Set(name, v)
		}
	}
}
