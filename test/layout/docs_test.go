//go:build unix

package layout_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pinch/test/internal/tools"
)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):# ]*)(?:#([^)]+))?\)`)
	pages, _ := filepath.Glob(filepath.Join(tools.Top(t), "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(tools.Top(t), "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if content, err := os.ReadFile(target); err != nil || (found[2] != "" && !hasAnchor(string(content), found[2])) {
				t.Errorf("%s: %s leads nowhere", page, found[0])
			}
		}
	}
}

func hasAnchor(page, anchor string) bool {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(page) {
		title := strings.TrimSpace(punctuation.ReplaceAllString(line, ""))
		if strings.HasPrefix(line, "#") && strings.ReplaceAll(strings.ToLower(title), " ", "-") == anchor {
			return true
		}
	}
	return false
}
