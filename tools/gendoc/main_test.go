//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const top = "../.."
	files, err := generate(top)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join(top, name)); string(got) != want {
			t.Errorf("%s is stale: run go generate ./...", name)
		}
	}
}
