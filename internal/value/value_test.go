package value

import (
	"math"
	"math/big"
	"testing"
	"time"
)

func twoToThe(n uint) Value { return FromBig(new(big.Int).Lsh(big.NewInt(1), n)) }

func TestReprIsPythons(t *testing.T) {
	cycle := NewList(Int(1))
	cycle.Append(cycle)
	for want, v := range map[string]any{
		`None`:                                nil,
		`[True, 1.0, 1e+16, 1e-05, 0.0001]`:   []any{true, 1.0, 1e16, 1e-5, 1e-4},
		`[inf, -0.0]`:                         []float64{math.Inf(1), math.Copysign(0, -1)},
		`18446744073709551615`:                uint64(math.MaxUint64),
		`"it's"`:                              "it's",
		`'\'"\\\n\x00é\xa0\u200b'`:            "'\"\\\n\x00é\u00a0\u200b",
		`b'caf\xc3\xa9'`:                      []byte("café"),
		`((), (1,))`:                          Tuple{Tuple{}, Tuple{Int(1)}},
		`{'b': [], 2: {}}`:                    DictOf("b", []string(nil), 2, (*Dict)(nil)),
		`{'a': 1, 'b': 2}`:                    map[string]int{"b": 2, "a": 1},
		`[1, [...]]`:                          cycle,
		`set()`:                               &Set{},
		`datetime.datetime(2024, 1, 2, 3, 4)`: DateTime{time.Date(2024, 1, 2, 3, 4, 0, 0, time.UTC)},
	} {
		if got := Repr(Of(v)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEqualNumbersAreOneKey(t *testing.T) {
	d := DictOf(1, "a", true, "b", 1.0, "c", twoToThe(70), "d", math.Pow(2, 70), "e", Tuple{Int(1)}, "f", Tuple{True}, "g")
	if got, want := Repr(d), `{1: 'c', 1180591620717411303424: 'e', (1,): 'g'}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := d.Put(Tuple{NewList()}, None); err == nil || err.Error() != "unhashable type: 'list'" {
		t.Errorf("a list in a key: %v", err)
	}
}

func TestDictKeepsOrderWhileKeysAreRemovedInALoop(t *testing.T) {
	d := NewDict()
	for i := range 40 {
		d.Store(Int(i), Int(i))
	}
	for key := range d.All() {
		if key.(Int)%10 != 0 {
			d.Remove(key)
		}
	}
	d.Store(Int(1), None)
	if got, want := Repr(d), `{0: 0, 10: 10, 20: 20, 30: 30, 1: None}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEqualAndCompare(t *testing.T) {
	if !Equal(DictOf("a", 1, "b", nil), DictOf("b", nil, "a", 1.0)) {
		t.Error("key order or number type counts in equality")
	}
	if Equal(ListOf(1), Tuple{Int(1)}) || Equal(Str("a"), Bytes("a")) || Equal(Int(1<<53+1), Float(1<<53)) {
		t.Error("different values are equal")
	}
	if order, err := Compare(ListOf(2019, 2), ListOf(3000)); order != -1 || err != nil {
		t.Errorf("[2019, 2] against [3000]: %d, %v", order, err)
	}
	const want = "'<' not supported between instances of 'int' and 'str'"
	if _, err := Compare(Int(1), Str("a")); err == nil || err.Error() != want {
		t.Errorf("1 against 'a': %v", err)
	}
}

func TestDeepCopyKeepsAliasesButSharesNothing(t *testing.T) {
	shared := ListOf(1)
	clone := DictOf("a", shared, "b", shared).DeepCopy()
	clone.Get("a").(*List).Append(Int(2))
	if got := Repr(Tuple{shared, clone}); got != `([1], {'a': [1, 2], 'b': [1, 2]})` {
		t.Error(got)
	}
}
