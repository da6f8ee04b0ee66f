package job

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pinch/internal/config"
	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

func fine(context.Context, *module.Env, module.NoArgs) (value.Value, error) { return value.True, nil }

func TestAPanicFailsOnlyItsFunction(t *testing.T) {
	env := module.NewEnv(config.FromDict(nil), []module.Provider{{Name: "demo", Funcs: func() []module.Func {
		return []module.Func{
			module.Def("crash", func(context.Context, *module.Env, module.NoArgs) (value.Value, error) { panic("oh") }),
			module.Def("fine", fine),
		}
	}}}, nil)
	env.Job = value.DictOf("jid", "1", "fun", []string{"demo.crash", "demo.fine"}, "arg", [][]any{{}, {}})
	load := Run(t.Context(), env)
	if got := value.Repr(load.Get("retcode")); got != "{'demo.crash': 1, 'demo.fine': 0}" {
		t.Errorf("retcode %s", got)
	}
	if got := load.GetDict("return").GetStr("demo.crash"); !strings.HasPrefix(got, "The minion function caused an exception: oh\n") {
		t.Errorf("return %q", got)
	}
}

func TestTheValueOfAMisspeltKeywordStaysOutOfTheLog(t *testing.T) {
	env := module.NewEnv(config.FromDict(nil), []module.Provider{{Name: "demo", Funcs: func() []module.Func {
		return []module.Func{module.Def("fine", fine)}
	}}}, nil)
	var log strings.Builder
	env.Log = slog.New(slog.NewTextHandler(&log, nil))
	env.Job = value.DictOf("jid", "1", "fun", "demo.fine", "arg", []string{"pasword=hunter2"})
	Run(t.Context(), env)
	if got := log.String(); !strings.Contains(got, "not valid") || strings.Contains(got, "hunter2") {
		t.Errorf("the log holds %q", got)
	}
}

func TestFitCutsOnlyTheOversizedText(t *testing.T) {
	const limit = 100_000
	medium, huge := strings.Repeat("m", 20_000), "start"+strings.Repeat("é", 400_000)+"end"
	load := value.DictOf("return", value.DictOf("medium", medium, "huge", []string{huge}))
	fitted := Fit(load, limit)

	if packed, _ := msgpack.Marshal(fitted); len(packed) > limit || len(packed) < limit*9/10 {
		t.Errorf("%d bytes under a limit of %d", len(packed), limit)
	}
	if fitted.GetDict("return").GetStr("medium") != medium {
		t.Error("a text that fits was cut")
	}
	cut := value.Strings(fitted.GetDict("return").Get("huge"))[0]
	if !strings.HasPrefix(cut, "start") || !strings.HasSuffix(cut, "end") || !strings.Contains(cut, "bytes cut") || !utf8.ValidString(cut) {
		t.Errorf("the cut text is %.20q...", cut)
	}
	if Fit(load, 0) != load {
		t.Error("a limit of 0 cut something")
	}
}

func TestAVersionOneRecordOpens(t *testing.T) {
	records := Records{Dir: t.TempDir()}
	const stored = "\x87\xa7version\x01\xabpublication\x81\xa3jid\xa17\xa3pid\x2a\xa7started\xa1s" +
		"\xa6queued\xc2\xa5local\xc3\xa6return\x81\xa1a\x01"
	if err := os.WriteFile(filepath.Join(records.Dir, "7.job"), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := records.Load("7")
	if err != nil || r.ID() != "7" || r.Process.PID != 42 || r.Process.Start != "s" || r.Queued || !r.Local || r.Return.Len() != 1 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAJobIDNeverLeadsOutOfTheFolder(t *testing.T) {
	records := Records{Dir: filepath.Join(t.TempDir(), "jobs")}
	if err := records.Save(Record{Publication: value.DictOf("jid", "../../x")}); err != nil {
		t.Fatal(err)
	}
	if all, err := records.All(); err != nil || len(all) != 1 || all[0].ID() != "../../x" {
		t.Errorf("got %v, %v", all, err)
	}
}

func TestTheRoutingFieldStaysPrivate(t *testing.T) {
	publication := value.DictOf("jid", "1", "fun", "demo.fine", "arg", []any{}, "schedule", "nightly", ReturnAs, Unsent)
	args, err := bindPublished(&module.Signature{VarKeywords: "kwargs"}, nil, publication)
	shown := value.Repr(args.Keywords) + value.Repr(Record{Publication: publication}.Describe())
	if err != nil || strings.Contains(shown, ReturnAs) || !args.Keywords.Has("__pub_schedule") {
		t.Errorf("a function and saltutil.running see %s: %v", shown, err)
	}
	DropOwnFields(publication)
	if sent := ForMaster(ReturnLoad(publication, Failure("no"))); sent.GetStr("jid") != "1" || sent.Has("schedule") {
		t.Errorf("the master that sent the job gets %s", value.Repr(sent))
	}
}
