package cronstate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

type fileArgs struct {
	Name           string      `salt:"name"`
	SourceHash     value.Value `salt:"source_hash,default=''"`
	SourceHashName value.Value `salt:"source_hash_name,default=None"`
	User           string      `salt:"user,default=root"`
	Template       value.Value `salt:"template,default=None"`
	Context        value.Value `salt:"context,default=None"`
	Replace        bool        `salt:"replace,default=True"`
	Defaults       value.Value `salt:"defaults,default=None"`
	Backup         value.Value `salt:"backup,default=''"`
	Kwargs         *value.Dict `salt:"**kwargs"`
}

// file makes a source, which is fetched and rendered as by file.managed, the whole of a user's crontab.
func file(ctx context.Context, env *module.Env, a fileArgs) (module.Result, error) {
	if _, ok := env.Accounts.User(ctx, a.User); !ok {
		return module.Failedf("Could not identify group for user %s", a.User), nil
	}
	current, err := env.Call(ctx, "cron.raw_cron", a.User)
	if err != nil {
		return module.Result{}, err
	}
	if !a.Replace && value.Truth(current) {
		return module.Unchanged(fmt.Sprintf("User %s already has a crontab. No changes made", a.User)), nil
	}
	dir, err := os.MkdirTemp("", "pinch-cron-")
	if err != nil {
		return module.Result{}, err
	}
	defer os.RemoveAll(dir)

	draft := filepath.Join(dir, "crontab")
	drafted, err := a.writeDraft(ctx, env, draft, value.String(current))
	switch {
	case err != nil || drafted.Outcome == module.Failure:
		return module.Failed(drafted.Comment), err
	case !drafted.Changes.Has("diff"):
		return module.Unchanged(fmt.Sprintf("Crontab for user %s is in the correct state", a.User)), nil
	case env.Test:
		return module.Pending("The following values are set to be changed:\ndiff: "+drafted.Changes.GetStr("diff")+"\n", nil), nil
	}
	ret, err := env.Call(ctx, "cron.write_cron_file_verbose", a.User, draft)
	if outcome, _ := ret.(*value.Dict); err != nil || outcome.GetBool("retcode") {
		return module.Failedf("Unable to update user %s crontab %s. Error: %s", a.User, a.Name, outcome.GetStr("stderr")), err
	}
	return module.Changed(fmt.Sprintf("Crontab for user %s was updated", a.User), drafted.Changes), nil
}

// writeDraft has file.managed turn a copy of the crontab into the wanted one, in a dry run too.
func (a fileArgs) writeDraft(ctx context.Context, env *module.Env, draft, current string) (module.Result, error) {
	current = strings.TrimSuffix(current, "\n") + "\n"
	if err := host.WriteFile(draft, []byte(current), host.WriteOptions{Mode: 0o600, NoSync: true}); err != nil {
		return module.Result{}, err
	}
	kwargs := module.Kw("source", a.Name, "source_hash", a.SourceHash, "source_hash_name", a.SourceHashName,
		"template", a.Template, "context", a.Context, "defaults", a.Defaults)
	if !env.Test {
		kwargs.Dict.Set("backup", a.Backup)
	}
	forReal := env.Clone()
	forReal.Test = false
	return forReal.CallState(ctx, "file.managed", draft, module.Kwargs{Dict: a.Kwargs}, kwargs)
}
