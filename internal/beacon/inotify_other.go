//go:build !linux

package beacon

func platformKinds() []kind { return nil }
