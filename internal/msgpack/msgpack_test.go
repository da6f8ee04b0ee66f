package msgpack

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"math/big"
	"strings"
	"testing"
	"time"

	"pinch/internal/value"
)

type packed struct {
	value value.Value
	hex   string
}

// pythonCases holds what salt.payload.dumps(value, use_bin_type=True) gives.
func pythonCases() []packed {
	power := func(n uint) value.Value { return value.FromBig(new(big.Int).Lsh(big.NewInt(1), n)) }
	return []packed{
		{
			value.ListOf(nil, true, false, 0, 127, 128, 255, 256, 65536, power(32), power(63), power(64),
				-1, -32, -33, -129, -32769, value.Int(-1<<31-1)),
			"dc0012c0c3c2007fcc80ccffcd0100ce00010000cf0000000100000000cf8000000000000000" +
				"b43138343436373434303733373039353531363136ffe0d0dfd1ff7fd2ffff7fffd3ffffffff7fffffff",
		},
		{value.ListOf(1.0, 0.1), "92cb3ff0000000000000cb3fb999999999999a"},
		{
			value.ListOf("", "é", strings.Repeat("x", 32), []byte("ab"), []byte{0xff}),
			"95a0a2c3a9d920" + strings.Repeat("78", 32) + "c4026162c401ff",
		},
		{value.DictOf("b", 1, 2, value.Tuple{value.Int(3)}, nil, value.NewDict()), "83a16201029103c080"},
		{
			value.DateTime{Time: time.Date(2024, 2, 3, 4, 5, 6, 7000, time.UTC)},
			"c7184e32303234303230335430343a30353a30362e303030303037",
		},
	}
}

func TestBytesEqualPythons(t *testing.T) {
	for _, c := range pythonCases() {
		got, err := Marshal(c.value)
		if err != nil || hex.EncodeToString(got) != c.hex {
			t.Errorf("Marshal(%s) = %x, %v; want %s", value.Repr(c.value), got, err, c.hex)
		}
		var written bytes.Buffer
		if err := Write(&written, c.value); err != nil || hex.EncodeToString(written.Bytes()) != c.hex {
			t.Errorf("Write(%s) gave %x, %v; want %s", value.Repr(c.value), written.Bytes(), err, c.hex)
		}
		back, err := Unmarshal(got)
		if again, _ := Marshal(back); err != nil || !bytes.Equal(again, got) {
			t.Errorf("%s came back as %s, %v", c.hex, value.Repr(back), err)
		}
	}
}

func TestMarshalForMasterSendsValidBytesAsText(t *testing.T) {
	got, err := MarshalForMaster(value.ListOf([]byte("ab"), []byte{0xff}))
	if want := "92a26162c401ff"; err != nil || hex.EncodeToString(got) != want {
		t.Errorf("got %x, %v; want %s", got, err, want)
	}
}

func TestUnmarshal(t *testing.T) {
	for input, want := range map[string]string{
		"92a26162a1ff":                     `['ab', b'\xff']`,
		"81920102a0":                       `{(1, 2): ''}`,
		"ca3fc00000":                       "1.5",
		"d40541":                           "b'A'",
		"d64f92a14101":                     "1",
		"":                                 "msgpack: data ends early",
		"ddffffffff":                       "msgpack: data ends early",
		"dfffffffff":                       "msgpack: data ends early",
		"dbffffffff41":                     "msgpack: data ends early",
		"c0c0":                             "msgpack: 1 bytes follow the value",
		"d44e41":                           "msgpack: malformed datetime",
		strings.Repeat("91", 100000) + "0": errTooDeep.Error(),
	} {
		data, _ := hex.DecodeString(input)
		v, err := Unmarshal(data)
		got := value.Repr(v)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("Unmarshal(%.40s) = %s, want %s", input, got, want)
		}
	}
}

func TestValueThatContainsItselfIsRefused(t *testing.T) {
	list := value.NewList()
	list.Append(list, list)
	if _, err := Marshal(list); err == nil {
		t.Error("a cycle was packed")
	}
}

func TestAliasesCannotPackWithoutEnd(t *testing.T) {
	var v value.Value = value.Str(strings.Repeat("x", 1<<20))
	for range 64 {
		v = value.NewList(v, v)
	}
	if err := Write(io.Discard, v); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzUnmarshal(f *testing.F) {
	for _, c := range pythonCases() {
		data, _ := hex.DecodeString(c.hex)
		f.Add(data)
	}
	f.Add([]byte("\x81" + strings.Repeat("\x91", 500) + "00")) // a key of tuples within tuples
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Unmarshal(data)
		if err != nil {
			return
		}
		first, err := Marshal(v)
		if err != nil {
			t.Fatalf("cannot pack %s: %v", value.Repr(v), err)
		}
		v, err = Unmarshal(first)
		if second, _ := Marshal(v); err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%x packs again as %x, %v", first, second, err)
		}
	})
}
