package json

import (
	"testing"

	"pinch/internal/value"
)

// Each expected text is what Python gives for json.dumps(json.loads(text)).
func TestLoadThenDump(t *testing.T) {
	for text, want := range map[string]string{
		` {"b":1,"a":[1.0,1e2,-0,true,null],"b":{}} `: `{"b": {}, "a": [1.0, 100.0, 0, true, null]}`,
		`[NaN,-Infinity,123456789012345678901234]`:    `[NaN, -Infinity, 123456789012345678901234]`,
		`"é\ud83d\ude00\/\n\u007f"`:                   `"\u00e9\ud83d\ude00/\n\u007f"`,
		``:                                            `Expecting value: line 1 column 1 (char 0)`,
		"{\n'a': 1}":                                  `Expecting property name enclosed in double quotes: line 2 column 1 (char 2)`,
		`[1 2]`:                                       `Expecting ',' delimiter: line 1 column 4 (char 3)`,
		`[1,]`:                                        `Expecting value: line 1 column 4 (char 3)`,
		`1.`:                                          `Extra data: line 1 column 2 (char 1)`,
		`["é\`:                                        `Unterminated string starting at: line 1 column 2 (char 1)`,
	} {
		var got string
		v, err := Load(text)
		if err == nil {
			got, err = Dump(v, Options{})
		}
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestDumpOptions(t *testing.T) {
	got, err := Dump(value.DictOf(2, []any{"é"}, 1, []any{}), Options{Indent: new(1), SortKeys: true, KeepUnicode: true})
	if want := "{\n \"1\": [],\n \"2\": [\n  \"é\"\n ]\n}"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Dump(value.Bytes("x"), Options{}); err == nil {
		t.Error("bytes have no JSON form")
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(`{"a": [1, 2.5e3, "\u00e9", null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Load(text)
		if err != nil {
			return
		}
		dumped, err := Dump(v, Options{})
		if err == nil {
			_, err = Load(dumped)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
