//go:build windows

package winsystemmod

import (
	"fmt"
	"testing"
	"time"
)

func TestClockTexts(t *testing.T) {
	now := time.Date(2020, 6, 15, 8, 9, 10, 0, time.UTC)
	for text, want := range map[string]string{
		"1:30 pm": "2020-6-15 13:30:0", "12:00:05 AM": "2020-6-15 0:0:5", "23:59": "2020-6-15 23:59:0", "24:00": "", "13:00 PM": "",
		"2030-12-31": "2030-12-31 8:9:10", "3/4/21": "2021-3-4 8:9:10", "03-04-2021": "2021-3-4 8:9:10", "2021/2/30": "",
	} {
		parts, ok := parseTime(text)
		if !ok {
			parts, ok = parseDate(text)
		}
		got := ""
		if s := parts.over(now); ok {
			got = fmt.Sprintf("%d-%d-%d %d:%d:%d", s.Year, s.Month, s.Day, s.Hour, s.Minute, s.Second)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
