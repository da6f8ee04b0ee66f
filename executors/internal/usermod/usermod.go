// Package usermod is Salt's user execution module for Linux.
package usermod

import "pinch/internal/module"

// Funcs lists the module's functions.
func Funcs() []module.Func {
	return []module.Func{
		module.Def("add", add),
		module.Def("chfullname", chfullname),
		module.Def("chgid", chgid),
		module.Def("chgroups", chgroups),
		module.Def("chhome", chhome),
		module.Def("chhomephone", chhomephone),
		module.Def("chloginclass", chloginclass),
		module.Def("chother", chother),
		module.Def("chroomnumber", chroomnumber),
		module.Def("chshell", chshell),
		module.Def("chuid", chuid),
		module.Def("chworkphone", chworkphone),
		module.Def("delete", deleteUser),
		module.Def("get_loginclass", getLoginclass),
		module.Def("getent", getent),
		module.Def("info", info),
		module.Def("list_groups", listGroups),
		module.Def("list_users", listUsers),
		module.Def("primary_group", primaryGroup),
		module.Def("rename", rename),
	}
}

type nameParam struct {
	Name string `salt:"name"`
}

type rootParam struct {
	Root string `salt:"root,default=None"`
}
