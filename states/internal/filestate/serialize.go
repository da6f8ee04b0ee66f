package filestate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"pinch/internal/fileops"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/pypath"
	"pinch/internal/serial"
	"pinch/internal/textedit"
	"pinch/internal/value"
)

type serializeArgs struct {
	Name          module.Path `salt:"name"`
	Dataset       value.Value `salt:"dataset,default=None"`
	DatasetPillar string      `salt:"dataset_pillar,default=None"`
	ownerArgs
	Mode          value.Value `salt:"mode,default=None"`
	Backup        string      `salt:"backup,default=''"`
	MakeDirs      bool        `salt:"makedirs,default=False"`
	ShowChanges   bool        `salt:"show_changes,default=True"`
	Create        bool        `salt:"create,default=True"`
	MergeIfExists bool        `salt:"merge_if_exists,default=False"`
	fileops.Encoding
	Serializer       string         `salt:"serializer,default=None"`
	SerializerOpts   value.Value    `salt:"serializer_opts,default=None"`
	DeserializerOpts value.Value    `salt:"deserializer_opts,default=None"`
	CheckCmd         value.Value    `salt:"check_cmd,default=None"`
	TempDir          string         `salt:"tmp_dir,default=None"`
	TempExt          string         `salt:"tmp_ext,default=''"`
	_                module.Ignored `salt:"**kwargs"`
	Formatter        string         `salt:"formatter,default=None"`
}

// serialize writes data to a file as YAML, JSON or another format. With merge_if_exists the data goes on top of
// what the file holds.
func serialize(ctx context.Context, env *module.Env, a serializeArgs) (module.Result, error) {
	name := string(a.Name)
	if name != "" && !a.Create && !pypath.IsFile(name) {
		return unchangedf("File %s is not present and is not set for creation", name)
	}
	if err := a.check(env); err != nil {
		return refused(err)
	}
	existing, err := a.existing()
	if err != nil {
		return refused(err)
	}
	before, wasDict := existing.(*value.Dict)
	if given, isDict := a.Dataset.(*value.Dict); wasDict && isDict {
		a.Dataset = nested.Merge(before, given, "recurse", false)
	} else if !value.IsNone(existing) {
		return failedf("Cannot update using non-dict types in dictupdate.update()")
	}
	file := a.file()
	if !wasDict || !value.Equal(before, a.Dataset) {
		if file.Content, err = a.content(); err != nil {
			return refused(err)
		}
	}
	result := a.store(ctx, env, file)
	if wasDict && a.ShowChanges && result.Changes.Has("diff") {
		result.Changes.Set("diff", dataDiff(before, a.Dataset.(*value.Dict)))
	}
	return warned(result, !a.MergeIfExists && value.Truth(a.DeserializerOpts),
		"The 'deserializer_opts' option is ignored unless merge_if_exists is set to True."), nil
}

// check also settles the serializer and the dataset.
func (a *serializeArgs) check(env *module.Env) error {
	switch {
	case a.Serializer != "" && a.Formatter != "":
		return errors.New("Only one of serializer and formatter are allowed")
	case a.DatasetPillar != "" && value.Truth(a.Dataset):
		return errors.New("Only one of 'dataset' and 'dataset_pillar' is permitted")
	case a.DatasetPillar != "":
		if a.Dataset = nested.Get(env.Pillar, a.DatasetPillar, ""); a.Dataset == nil {
			return fmt.Errorf("Pillar %s does not exist", a.DatasetPillar)
		}
	}
	if value.IsNone(a.Dataset) {
		return errors.New("Neither 'dataset' nor 'dataset_pillar' was defined")
	}
	if a.Serializer = strings.ToLower(cmp.Or(a.Serializer, a.Formatter, "yaml")); !serial.Has(a.Serializer) {
		return fmt.Errorf("The %s serializer could not be found. It either does not exist or its prerequisites are not installed.", a.Serializer)
	}
	return needName(a.Name, "serialize")
}

// existing returns the data to merge into, or nil.
func (a *serializeArgs) existing() (value.Value, error) {
	if !a.MergeIfExists || !pypath.IsFile(string(a.Name)) {
		return nil, nil
	}
	if !serial.CanLoad(a.Serializer) {
		return nil, fmt.Errorf("merge_if_exists is not supported for the %s serializer", a.Serializer)
	}
	text, err := a.read()
	if err != nil {
		return nil, err
	}
	opts, _ := nested.RepackDictlist(a.DeserializerOpts)
	data, err := serial.Load(a.Serializer, text, opts)
	if err != nil {
		return nil, fmt.Errorf("Failed to deserialize existing data: %w", err)
	}
	return data, nil
}

func (a *serializeArgs) isBinary() bool { return a.Serializer == "msgpack" }

func (a *serializeArgs) read() (string, error) {
	if a.isBinary() {
		data, err := os.ReadFile(string(a.Name))
		return string(data), err
	}
	file, err := textedit.Open(string(a.Name), a.Charset)
	if err != nil {
		return "", err
	}
	return file.Text, nil
}

func (a *serializeArgs) content() (*fileops.Content, error) {
	opts := value.NewDict()
	switch a.Serializer {
	case "yaml":
		if opts.Set("default_flow_style", false); a.Charset != "" {
			opts.Set("allow_unicode", true)
		}
	case "json":
		opts = value.DictOf("indent", 2, "separators", []string{",", ": "}, "sort_keys", true)
	}
	given, _ := nested.RepackDictlist(a.SerializerOpts)
	opts.Update(given)
	text, err := serial.Dump(a.Serializer, a.Dataset, opts)
	if err != nil || a.isBinary() {
		return fileops.Literal([]byte(text)), err
	}
	return a.Encode(text + "\n")
}

func (a *serializeArgs) file() *fileops.Managed {
	return &fileops.Managed{
		Name: string(a.Name), MakeDirs: a.MakeDirs, Backup: a.Backup, ShowChanges: a.ShowChanges,
		Perms: fileops.Perms{Owner: fileops.Owner(a.ownerArgs), Mode: fileops.ModeOf(a.Mode), FollowSymlinks: true},
		Check: fileops.CheckCommand{Command: a.CheckCmd, TempDir: a.TempDir, TempExt: a.TempExt},
	}
}

func (a *serializeArgs) store(ctx context.Context, env *module.Env, file *fileops.Managed) module.Result {
	result := settle(ctx, env, file)
	switch {
	case result.Outcome == module.WouldChange:
		if result.Comment = "Dataset will be serialized and stored into " + file.Name; !a.ShowChanges {
			result.Changes.Set("diff", fileops.HiddenDiff)
		}
	case result.Outcome == module.Success && result.Changes.Len() == 0 && file.Content == nil:
		result.Comment = "The file " + file.Name + " is in the correct state"
	}
	return result
}

// dataDiff returns the "new" and "old" of each value that after has added or changed, nested as the data is.
func dataDiff(before, after *value.Dict) *value.Dict {
	changes := value.NewDict()
	for key, next := range after.All() {
		old, had := before.Lookup(key)
		oldDict, wasDict := old.(*value.Dict)
		nextDict, isDict := next.(*value.Dict)
		switch {
		case !had:
			changes.Store(key, value.DictOf("new", next, "old", "<_null_>"))
		case value.Equal(old, next):
		case wasDict && isDict:
			changes.Store(key, dataDiff(oldDict, nextDict))
		default:
			changes.Store(key, value.DictOf("new", next, "old", old))
		}
	}
	return changes
}
