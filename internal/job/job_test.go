package job

import (
	"context"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pinch/internal/config"
	"pinch/internal/host"
	"pinch/internal/metrics"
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
	const id = "20260102030405060708"
	r, err := Records{Dir: "testdata/v1"}.Load(id)
	if err != nil || r.ID() != id || r.Master != "salt.example.org" || r.Process != (host.Process{PID: 42, Start: "boot 7"}) || !r.Queued || !r.Local {
		t.Fatalf("got %+v, %v", r, err)
	}
	if got := value.Repr(r.Return); got != `{'return': ['é', b'\xff', 1.5, None], 'retcode': 0}` {
		t.Errorf("the return is %s", got)
	}
	sent := ForMaster(ReturnLoad(r.Publication, Result{Return: value.True}))
	if got := value.Repr(sent); got != "{'success': True, 'return': True, 'retcode': 0, 'jid': 'req', 'fun': 'cmd.run', 'fun_args': ['true'], 'schedule': 'nightly'}" {
		t.Errorf("its master would get %s", got)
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

func TestABlackoutCountsAScheduledJobAsRefused(t *testing.T) {
	env := module.NewEnv(config.FromDict(value.DictOf("metrics_address", "127.0.0.1:0")), nil, nil)
	env.Log, env.Pillar = slog.New(slog.DiscardHandler), value.DictOf("minion_blackout", true)
	env.Job = value.DictOf("jid", "1", "fun", "demo.fine", "schedule", "nightly")
	Run(t.Context(), env)
	if jobs := metrics.ReportOf(env).Jobs; len(jobs) != 1 || jobs[0].Outcome != metrics.Refused {
		t.Errorf("got %+v", jobs)
	}
}
