//go:build unix

package sysmod

const platformDocs = ""
