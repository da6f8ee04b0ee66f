package job

import (
	"path/filepath"
	"strings"
	"testing"

	"pinch/internal/module"
	"pinch/internal/msgpack"
	"pinch/internal/value"
)

// FuzzArguments holds that a word is one argument, and that a keyword means the same on a command line and in a publication.
func FuzzArguments(f *testing.F) {
	for _, seed := range []string{"a", "a=1", "a==b", `pillar={"a": [1, 0644]}`, "é.b-c=x # y", "20260102150405000000", "a=*b", "a=\xff", "{__kwarg__: 1}"} {
		f.Add(seed)
	}
	bind := func(raw ...value.Value) module.Args {
		args, _ := bindPublished(&module.Signature{VarKeywords: "kwargs"}, raw, value.NewDict())
		return args
	}
	f.Fuzz(func(t *testing.T, word string) {
		typed, published := ParseCommandLine([]string{word}, nil), bind(value.Str(word))
		if len(published.Positional)+published.Keywords.Len() != 1 {
			t.Fatalf("published, it is %s and %s", value.Repr(value.Tuple(published.Positional)), value.Repr(published.Keywords))
		}
		if strings.HasPrefix(word, keywordMarker+"=") {
			return
		}
		if len(typed) != 1 {
			t.Fatalf("typed, it is %s", value.Repr(value.Tuple(typed)))
		}
		if got, want := value.Repr(bind(typed...).Keywords), value.Repr(published.Keywords); published.Keywords.Len() == 1 && got != want {
			t.Errorf("typed, it is %s; published, %s", got, want)
		}
	})
}

// FuzzPublished holds that any load gets a return that can be sent, and a record inside the folder of records.
func FuzzPublished(f *testing.F) {
	for _, load := range []*value.Dict{
		value.DictOf("jid", "1", "fun", "test.arg", "arg", value.ListOf("a=1", value.DictOf(keywordMarker, true, "b", 2))),
		value.DictOf("jid", "../../up", "fun", value.ListOf("a", 1), "arg", 1, "metadata", "x", "ret", value.NewDict()),
		value.DictOf("jid", `..\C:CON`), value.DictOf("jid", "NUL"), value.DictOf("jid", ".."),
	} {
		data, _ := msgpack.Marshal(load)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		load, err := msgpack.UnmarshalDict(data)
		if err != nil {
			return
		}
		raw, _ := value.Items(load.Get("arg"))
		if _, err := bindPublished(&module.Signature{VarKeywords: "kwargs"}, raw, load); err != nil {
			t.Errorf("a function that takes anything refuses it: %v", err)
		}
		if name := (Records{}).path(Record{Publication: load}.ID()); !filepath.IsLocal(name) || strings.ContainsAny(name, "/\\:\x00") {
			t.Errorf("its record is %q", name)
		}
		if _, err := msgpack.Marshal(ReturnLoad(load, Failure("failed"))); err != nil && len(data) < 500 {
			t.Errorf("its return cannot be sent: %v", err)
		}
	})
}
