package networkmod

import (
	"testing"

	"pinch/internal/value"
)

func TestParseTracert(t *testing.T) {
	const output = "\r\nTracing route to a.example [192.0.2.9]\r\nover a maximum of 30 hops:\r\n\r\n" +
		"  1    <1 ms    <1 ms     2 ms  gate [192.0.2.1]\r\n  2     *        *        *     Request timed out.\r\n" +
		"  3     9 ms     8 ms     7 ms  192.0.2.9\r\n\r\nTrace complete.\r\n"
	const want = "[{'count': '1', 'hostname': 'gate', 'ip': '[192.0.2.1]', 'ms1': '<1', 'ms2': '<1', 'ms3': '2'}, " +
		"{'count': '2', 'hostname': None, 'ip': None, 'ms1': None, 'ms2': None, 'ms3': None}, " +
		"{'count': '3', 'hostname': None, 'ip': '192.0.2.9', 'ms1': '9', 'ms2': '8', 'ms3': '7'}]"
	if got := value.Repr(parseTracert(output)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestParseNSLookup(t *testing.T) {
	const output = "Non-authoritative answer:\r\nServer:  ns.example\r\nAddress:  192.0.2.53\r\n\r\n" +
		"Name:    a.example\r\nAddresses:  2001:db8::9\r\n\t  192.0.2.9\r\n"
	const want = "[{'Server': 'ns.example'}, {'Address': '192.0.2.53'}, {'Name': 'a.example'}, {'Addresses': ['2001:db8::9', '192.0.2.9']}]"
	if got := value.Repr(parseNSLookup(output)); got != want {
		t.Errorf("got %s", got)
	}
}
