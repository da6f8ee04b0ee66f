//go:build unix && cgo

package tools

const cgoEnabled = "1"
