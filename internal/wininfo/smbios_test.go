//go:build windows

package wininfo

import (
	"reflect"
	"testing"
)

// The UUID is the example of section 7.2.1 in DMTF's DSP0134.
const sampleTable = "\x00\x03\x02\x00\x00\x00\x00\x00" +
	"\x00\x06\x00\x00\x01\x02Vendor\x001.2 \x00\x00" +
	"\x20\x04\x01\x00\x00\x00" +
	"\x01\x18\x02\x00\x02\x01\x00\x09" + "\x33\x22\x11\x00\x55\x44\x77\x66\x88\x99\xaa\xbb\xcc\xdd\xee\xff" + "Model\x00Maker\x00\x00" +
	"\x02\x08\x03\x00\x00\x01\x00\x02Board\x00B1\x00\x00" +
	"\x02\x08\x04\x00\x00\x01\x00\x02Riser\x00B2\x00\x00"

func TestParseSMBIOS(t *testing.T) {
	want := Firmware{BIOSVendor: "Vendor", BIOSName: "1.2", Manufacturer: "Maker", Product: "Model",
		UUID: "00112233-4455-6677-8899-aabbccddeeff", BoardProduct: "Board", BoardSerial: "B1"}
	if got := parseSMBIOS([]byte(sampleTable)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	for end := range len(sampleTable) {
		if got := parseSMBIOS([]byte(sampleTable[:end])); got.UUID != "" && got.UUID != want.UUID {
			t.Errorf("a table cut at %d has the UUID %s", end, got.UUID)
		}
	}
}
