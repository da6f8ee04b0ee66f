//go:build unix

package compare_test

import (
	"testing"

	"pinch/test/internal/compare"
)

func TestCases(t *testing.T) { compare.RunDir(t, "testdata", compare.Options{}) }
