package beacon

import (
	"context"
	"errors"
	"time"

	"pinch/internal/module"
	"pinch/internal/value"
)

// status reports chosen fields of what the functions of the status module return.
type status struct {
	fields    *value.Dict // by function
	isDefault bool
}

func newStatus(s settings) (watcher, error) {
	if own := s.own(); own.Len() > 0 {
		return status{fields: own}, nil
	}
	return status{value.DictOf("loadavg", "all", "cpustats", "all", "meminfo", "all", "vmstats", "all", "time", "all"), true}, nil
}

func (w status) poll(ctx context.Context, env *module.Env, emit emitFunc) error {
	now, data := time.Now().UTC().Format("2006-01-02T15:04:05.000000"), value.NewDict()
	for function, fields := range w.fields.Fields() {
		result, err := env.Call(ctx, "status."+function)
		if _, missing := errors.AsType[*module.NotAvailableError](err); missing && !w.isDefault {
			return err
		} else if err != nil {
			env.Log.Debug("The status beacon has no data from a function", "function", function, "error", err)
			data.Set(function, value.NewDict())
		} else {
			data.Set(function, pick(result, value.Listify(fields)))
		}
	}
	emit(value.DictOf("tag", now, "data", data))
	return nil
}

func pick(result value.Value, fields []value.Value) value.Value {
	if value.Contains(fields, value.Str("all")) {
		return result
	}
	picked := value.NewDict()
	for _, field := range fields {
		found := fieldOf(result, field)
		if found == nil || picked.Put(field, found) != nil {
			return value.Str("Status beacon is incorrectly configured: " + value.Repr(field))
		}
	}
	return picked
}

func fieldOf(result, field value.Value) value.Value {
	if byKey, ok := result.(*value.Dict); ok {
		found, _ := byKey.Lookup(field)
		return found
	}
	items, _ := value.Items(result)
	index, ok := number(field)
	if index < 0 {
		index += float64(len(items))
	}
	if !ok || index < 0 || index >= float64(len(items)) {
		return nil
	}
	return items[int(index)]
}
