package filestate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type keyvalueArgs struct {
	Name              module.Path    `salt:"name"`
	Key               *string        `salt:"key,default=None"`
	Value             value.Value    `salt:"value,default=None"`
	KeyValues         value.Value    `salt:"key_values,default=None"`
	Separator         string         `salt:"separator,default=="`
	AppendIfNotFound  bool           `salt:"append_if_not_found,default=False"`
	PrependIfNotFound bool           `salt:"prepend_if_not_found,default=False"`
	_                 module.Ignored `salt:"search_only,default=False"`
	ShowChanges       bool           `salt:"show_changes,default=True"`
	IgnoreIfMissing   bool           `salt:"ignore_if_missing,default=False"`
	Count             int            `salt:"count,default=1"`
	Uncomment         *string        `salt:"uncomment,default=None"`
	KeyIgnoreCase     bool           `salt:"key_ignore_case,default=False"`
	ValueIgnoreCase   bool           `salt:"value_ignore_case,default=False"`
	CreateIfMissing   bool           `salt:"create_if_missing,default=False"`
	Prune             bool           `salt:"prune,default=False"`
}

// keyvalue gives keys their values in a file of key=value lines, and removes repeats of those keys.
func keyvalue(_ context.Context, env *module.Env, a keyvalueArgs) (module.Result, error) {
	wanted, err := a.wanted()
	if err != nil {
		return refused(err)
	}
	file, err := textedit.OpenOrNew(string(a.Name))
	if err != nil || (!file.Exists() && !a.CreateIfMissing) {
		if a.IgnoreIfMissing {
			return unchangedf("unable to open %s", a.Name)
		}
		return failedf("unable to open %s", a.Name)
	}
	edit := textedit.KeyValues{
		Wanted: wanted, Separator: a.Separator, Count: a.Count, Uncomment: a.Uncomment, FoldKeys: a.KeyIgnoreCase,
		FoldValues: a.ValueIgnoreCase, Append: a.AppendIfNotFound || !file.Exists(), Prepend: a.PrependIfNotFound, Prune: a.Prune,
	}.Apply(file.Text)
	if edit.Changed+edit.Pruned == 0 {
		return module.Unchanged(""), nil
	}
	changes, predicted := value.NewDict(), ""
	if a.ShowChanges {
		changes.Set("diff", textedit.Printable(strings.Join(edit.Diff, "")))
		predicted = "\nPredicted diff:\n\r\t\t" + textedit.Printable(strings.Join(edit.Diff, "\r\t\t"))
	}
	if env.Test {
		return pendingf(changes, "File %s is set to be changed (%d lines modified, %d deleted)%s", a.Name, edit.Changed, edit.Pruned, predicted)
	}
	if err := file.Save(strings.Join(edit.Lines, "")); err != nil {
		return failedf("%s not writable: %s", a.Name, fileops.ErrorText(err))
	}
	return changedf(changes, "Changed %d, deleted %d lines", edit.Changed, edit.Pruned)
}

func (a keyvalueArgs) wanted() (*value.Dict, error) {
	const unsupplied = "file.keyvalue key and value not supplied and key_values "
	several, isDict := a.KeyValues.(*value.Dict)
	switch single := a.Key != nil && !value.IsNone(a.Value); {
	case a.Name == "":
		return nil, needName(a.Name, "keyvalue")
	case a.Separator == "":
		return nil, errors.New("file.keyvalue needs a separator")
	case single && isDict:
		return nil, errors.New("file.keyvalue can not combine key_values with key and value")
	case single:
		return value.DictOf(*a.Key, a.Value), nil
	case !value.Truth(a.KeyValues):
		return nil, fmt.Errorf("%sis empty", unsupplied)
	case !isDict:
		return nil, fmt.Errorf("%sis not a dictionary", unsupplied)
	}
	return several, nil
}
