// Package filestate is Salt's file state module.
package filestate

import "pinch/internal/module"

// Funcs lists the functions of the module.
func Funcs() []module.Func {
	return []module.Func{
		module.DefState("absent", absent),
		module.DefState("accumulated", accumulated),
		module.DefState("append", appendText),
		module.DefState("blockreplace", blockreplace),
		module.DefState("cached", cached),
		module.DefState("comment", comment),
		module.DefState("copy", copyPath),
		module.DefState("decode", decode),
		module.DefState("directory", directory),
		module.DefState("exists", exists),
		module.DefState("hardlink", hardlink),
		module.DefState("keyvalue", keyvalue),
		module.DefState("line", line),
		module.DefState("managed", managed),
		module.DefState("missing", missing),
		module.DefState("mknod", mknod),
		module.DefState("mod_beacon", modBeacon),
		module.DefState("not_cached", notCached),
		module.DefState("patch", patch),
		module.DefState("prepend", prependText),
		module.DefState("pruned", pruned),
		module.DefState("recurse", recurse),
		module.DefState("rename", rename),
		module.DefState("replace", replace),
		module.DefState("retention_schedule", retentionSchedule),
		module.DefState("serialize", serialize),
		module.DefState("symlink", symlink),
		module.DefState("tidied", tidied),
		module.DefState("touch", touch),
		module.DefState("uncomment", uncomment),
		module.Def("mod_run_check_cmd", modRunCheckCmd),
	}
}
