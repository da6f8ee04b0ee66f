// Package minemod is Salt's mine module: data that minions leave on the master for each other.
package minemod

import "pinch/internal/module"

// A value that only some minions may read is wrapped in a dictionary with these keys.
const (
	aclKey  = "__saltmine_acl__"
	dataKey = "__data__"
)

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("delete", deleteItem),
		module.Def("flush", flush),
		module.Def("get", get),
		module.Def("send", send),
		module.Def("update", update),
		module.Def("valid", valid),
	}
}
