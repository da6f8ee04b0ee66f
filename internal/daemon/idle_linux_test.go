package daemon

import (
	"slices"
	"testing"
)

func TestOnlyPagesThatTheFileCanRestoreAreGivenBack(t *testing.T) {
	const smaps = `1000-2000 r-xp 00000000 fe:00 7    /usr/bin/pinch
Anonymous:             0 kB
Swap:                  0 kB
2000-3000 r--p 00001000 fe:00 7    /usr/bin/pinch
Anonymous:             4 kB
Swap:                  0 kB
3000-4000 r--p 00002000 fe:00 7    /usr/bin/pinch
Anonymous:             0 kB
Swap:                  4 kB
4000-5000 rw-p 00003000 fe:00 7    /usr/bin/pinch
Anonymous:             0 kB
Swap:                  0 kB
5000-6000 r--p 00000000 00:00 0
Anonymous:             0 kB
Swap:                  0 kB
`
	if got := untouchedMappings(smaps, "/usr/bin/pinch"); !slices.Equal(got, []mapping{{0x1000, 0x2000}}) {
		t.Errorf("got %x", got)
	}
}

func TestTheProgramRunsOnWithFewerPages(t *testing.T) {
	before, _ := residentBytes()
	unmapProgramPages()
	if after, known := residentBytes(); !known || after >= before {
		t.Errorf("from %d to %d bytes", before, after)
	}
}
