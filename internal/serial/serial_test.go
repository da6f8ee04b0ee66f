package serial

import (
	"testing"

	"pinch/internal/json"
	"pinch/internal/value"
)

// The expected texts are those of Python's toml 0.10.2, which Salt uses but does not install.
func TestTOML(t *testing.T) {
	data, err := json.Load(`{"title": "a \"b\"\né", "server": {"ports": [1, 2], "tls": {"on": true, "ratio": 1e-07}, "none": null},
		"only": {"deep": {"k.k": []}}, "empty": {}, "item": [{"n": 1, "sub": {"x": [["y"]]}}, {"n": 2.5}], "last": 0}`)
	if err != nil {
		t.Fatal(err)
	}
	const text = "title = \"a \\\"b\\\"\\né\"\nlast = 0\n[[item]]\nn = 1\n\n[item.sub]\nx = [ [ \"y\",],]\n[[item]]\nn = 2.5\n\n" +
		"[server]\nports = [ 1, 2,]\n\n[empty]\n\n[server.tls]\non = true\nratio = 1e-7\n\n[only.deep]\n\"k.k\" = []\n"
	if got, err := Dump("toml", data, nil); got != text {
		t.Errorf("dumped %q, %v\n  want %q", got, err, text)
	}
	const loaded = `{'title': 'a "b"\né', 'last': 0, 'item': [{'n': 1, 'sub': {'x': [['y']]}}, {'n': 2.5}], ` +
		`'server': {'ports': [1, 2], 'tls': {'on': True, 'ratio': 1e-07}}, 'empty': {}, 'only': {'deep': {'k.k': []}}}`
	if got, err := Load("toml", text, nil); value.Repr(got) != loaded {
		t.Errorf("loaded %s, %v\n  want %s", value.Repr(got), err, loaded)
	}
}

func TestBadInputIsRefusedWithItsPlace(t *testing.T) {
	for _, c := range []struct{ serializer, text, want string }{
		{"configparser", "a = 1", "line 1: an option comes before the first section header"},
		{"configparser", "[s]\na = 1\nA = 2", "line 3: option 'a' already exists"},
		{"configparser", "[s]\n\nword", "line 3: expected an option and its value"},
		{"keyvalue", "a=1\nb", "line 2 has no '='"},
		{"python", "{}", "Serializer 'python' does not implement deserialize."},
	} {
		if _, err := Load(c.serializer, c.text, nil); err == nil || err.Error() != c.want {
			t.Errorf("%s %q: got %v, want %s", c.serializer, c.text, err, c.want)
		}
	}
	if text, err := Dump("yaml", value.None, value.DictOf("canonical", true)); err == nil {
		t.Errorf("an unsupported option was ignored: %q", text)
	}
}

func TestMsgpackRefusesTheOptionsThatItWouldIgnore(t *testing.T) {
	for _, usual := range []bool{true, false} {
		_, binErr := Dump("msgpack", value.None, value.DictOf("use_bin_type", usual))
		_, rawErr := Load("msgpack", "\x90", value.DictOf("raw", !usual))
		_, listErr := Load("msgpack", "\x90", value.DictOf("use_list", usual))
		if (binErr == nil) != usual || (rawErr == nil) != usual || (listErr == nil) != usual {
			t.Errorf("with the defaults %v: %v, %v, %v", usual, binErr, rawErr, listErr)
		}
	}
}
