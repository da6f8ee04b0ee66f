package textenc

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"
)

// FromBase64 decodes as Python does, skipping whatever is not in the alphabet, such as line breaks.
func FromBase64(text string) (string, error) {
	text = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '+' || r == '/' || r == '=' {
			return r
		}
		return -1
	}, text)
	digits, _, _ := strings.Cut(text, "=")
	data, err := base64.RawStdEncoding.DecodeString(digits)
	if err != nil || len(text) < (len(digits)+3)/4*4 {
		return "", errors.New("Incorrect padding")
	}
	return string(data), nil
}

// Base64Lines encodes data in lines of 76 characters, as MIME does.
func Base64Lines(data string) string {
	var lines strings.Builder
	for chunk := range slices.Chunk([]byte(data), 57) {
		lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
	}
	return lines.String()
}
