package filestate

import (
	"context"
	"encoding/base64"
	"strings"

	"pinch/internal/digest"
	"pinch/internal/fileops"
	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/nested"
	"pinch/internal/pypath"
	"pinch/internal/value"
)

type decodeArgs struct {
	Name           module.Path    `salt:"name"`
	EncodedData    string         `salt:"encoded_data,default=None"`
	ContentsPillar string         `salt:"contents_pillar,default=None"`
	_              module.Ignored `salt:"encoding_type,default=base64"`
	Checksum       string         `salt:"checksum,default=md5"`
}

// decode gives a file the bytes that a base64 text stands for.
func decode(_ context.Context, env *module.Env, a decodeArgs) (module.Result, error) {
	name := string(a.Name)
	data, err := a.data(env)
	if err != nil {
		return module.Result{}, err
	}
	wanted, err := digest.Bytes(a.Checksum, data)
	if err != nil {
		return module.Result{}, err
	}
	changes := value.DictOf("old", nil, "new", wanted)
	if pypath.IsFile(name) {
		current, err := digest.File(a.Checksum, name)
		if err != nil {
			return refused(err)
		}
		if current == wanted {
			return unchangedf("File is in the correct state.")
		}
		changes.Set("old", current)
	} else if env.Test {
		changes = nil
	}
	if env.Test {
		return pendingf(changes, "File is set to be updated.")
	}
	return module.Changed("File was updated.", changes), fileops.Worded(host.WriteFile(name, data, host.WriteOptions{FollowSymlinks: true}))
}

func (a decodeArgs) data(env *module.Env) ([]byte, error) {
	encoded := a.EncodedData
	switch {
	case encoded == "" && a.ContentsPillar == "":
		return nil, module.Errorf("Specify either the 'encoded_data' or 'contents_pillar' argument.")
	case encoded != "" && a.ContentsPillar != "":
		return nil, module.Errorf("Specify only one 'encoded_data' or 'contents_pillar' argument.")
	case encoded == "":
		var found bool
		if encoded, found = value.AsText(nested.Get(env.Pillar, a.ContentsPillar, "")); !found {
			return nil, module.Errorf("Pillar data not found.")
		}
	}
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	if err != nil {
		return nil, module.Errorf("The data for %s is not base64: %w", a.Name, err)
	}
	return data, nil
}
