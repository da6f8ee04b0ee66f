package pwhash

import (
	"strings"
	"testing"
)

// The expected hashes are those of libxcrypt, through Python's crypt.
func TestHash(t *testing.T) {
	long := strings.Repeat("0123456789", 8)
	for _, test := range []struct{ algorithm, password, salt, want string }{
		{"sha512", "", "abc", "$6$abc$mJP3a6FyA8uCnzRtlnNypPwjnvpi5TP9qOrInzrfDmwxUQG38PkpCPdqfTb8JQfAngapMxeim4AZ..hSdRRzD."},
		{"sha512", "pässword", "abc", "$6$abc$We/zNc8oYCOt9Gy7wjQNaIZrsfcArOZgXUJBix2o20WroMAFqNTB8UqGL792.xnxbJDEdGcXwRAMK/zy7svCJ/"},
		{"sha512", long, "abc", "$6$abc$Dnw./Fb5qbu79eD9yolwxy6js6KEJAe04410KHrT6AHDeerMVcdLIn.jjtbA58rzcUBEmBxve.CTXLAU4c4oH."},
		{"sha512", "", "rounds=1000$0123456789abcdefXYZ", "$6$rounds=1000$0123456789abcdef$p7CpmX0THtH3.Cg4cDlA.ml4HG12H9uel9SGLKvv/7t.iqVksvRGRiyrwoyNTDGfmskOV8PWiWyCPzyQ/9Al2/"},
		{"sha512", "pässword", "rounds=1000$0123456789abcdefXYZ", "$6$rounds=1000$0123456789abcdef$GHZaz7cjHnv7MEmYmXLYG.GZD8XsXIkd1/jpyfrzWji3J3J/EhfUmV4lWFhj6CpLt8.LDkJOt0chIAT07I///1"},
		{"sha512", long, "rounds=1000$0123456789abcdefXYZ", "$6$rounds=1000$0123456789abcdef$CD0GX332ZmhSZMV3zTNAiKMGOPomv5RgEup.esuYBfWf9PQ0B.k7YF1lFVfcrA1YdTpKxwEJ/VYZ3SGoooLXY1"},
		{"sha256", "", "abc", "$5$abc$bBHLwRRW2Li0XKaX13kz/g2fkDil4Jx46aNvd.48MS8"},
		{"sha256", "pässword", "abc", "$5$abc$SBW/q3xGsmBeeQeQlRsZf5ffKUqPQLf7cPOsqBr8VS/"},
		{"sha256", long, "abc", "$5$abc$7wExtZqHNpdkad.XqR5kkPjpGFO.cjTGTPAgQ1svil0"},
		{"sha256", "", "rounds=1001$x", "$5$rounds=1001$x$KWuuUbd6169993aKYw68bKgRr4cili5tkTrUAB8Hm4D"},
		{"sha256", "pässword", "rounds=1001$x", "$5$rounds=1001$x$Z3XqFSXijJO3cr9AXIXbYKv0Tuo4Ga.tALOWnVcSVa9"},
		{"sha256", long, "rounds=1001$x", "$5$rounds=1001$x$ukeNNhihy9HiXkKi8pIduKeLQodIylfc/4seBqT6tD1"},
		{"md5", "", "abc", "$1$abc$Or2rbeUYTvt12aiVzMuS/."},
		{"md5", "pässword", "abc", "$1$abc$HBj.ZbTSVr0W7DLwEAxY0."},
		{"md5", long, "abc", "$1$abc$on04xEmj8rMEsz3WXIh4J1"},
		{"md5", "", "0123456789", "$1$01234567$CdxQNvBQ5qb.ou7ghugSA."},
		{"md5", "pässword", "0123456789", "$1$01234567$/8nlstwhpxhGazu6ld8Gw."},
		{"md5", long, "0123456789", "$1$01234567$tJBXkzqwoiD9h76XWBmSq1"},
		{"blowfish", "", "04$abcdefghijklmnopqrstuu", "$2b$04$abcdefghijklmnopqrstuubyCG3zY1GIXMyxfivm.ClDiInHzxjiq"},
		{"blowfish", "pässword", "04$abcdefghijklmnopqrstuu", "$2b$04$abcdefghijklmnopqrstuum174eFeoTj0DHmtuueFaS3Wde4P7wHG"},
		{"blowfish", long, "04$abcdefghijklmnopqrstuu", "$2b$04$abcdefghijklmnopqrstuum2G75IXDN/xsgbNa/hCiPSKyIHQd70S"},
	} {
		if got, err := Hash(test.algorithm, test.password, test.salt); got != test.want {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
		algorithm, salt, _ := Setting("!" + test.want)
		if again, err := Hash(algorithm, test.password, salt); again != test.want {
			t.Errorf("%+v: from its own setting, got %s, %v", test, again, err)
		}
	}
}

func TestSaltsAreFreshAndChecked(t *testing.T) {
	first, _ := Hash("sha512", "x", "")
	if second, _ := Hash("sha512", "x", ""); first == second || len(first) != len("$6$$")+16+86 {
		t.Errorf("got %s and %s", first, second)
	}
	for algorithm, salt := range map[string]string{"sha512": "a:b", "sha256": "rounds=5$a", "blowfish": "short", "crypt": "ab"} {
		if hash, err := Hash(algorithm, "x", salt); err == nil {
			t.Errorf("%s with the salt %q gave %s", algorithm, salt, hash)
		}
	}
}
