package filemod

import (
	"slices"

	"pinch/internal/module"
)

// WindowsFuncs lists the functions that only Windows has, or that differ there.
func WindowsFuncs() []module.Func {
	return []module.Func{
		module.Def("check_perms", checkACL),
		module.Def("chgrp", ignoreGroup),
		module.Def("chown", setOwner),
		module.Def("chpgrp", setPrimaryGroup),
		module.Def("get_attributes", getAttributes),
		module.Def("get_gid", ownerSID),
		module.Def("get_group", ownerName),
		module.Def("get_mode", noMode),
		module.Def("get_pgid", primaryGroupSID),
		module.Def("get_pgroup", primaryGroupName),
		module.Def("get_uid", ownerSID),
		module.Def("get_user", ownerName),
		module.Def("gid_to_group", sidToGroup),
		module.Def("group_to_gid", groupToSID),
		module.Def("lchown", setLinkOwner),
		module.Def("makedirs", makeParentsWithACL),
		module.Def("makedirs_perms", makeFoldersWithACL),
		module.Def("mkdir", makeFolderWithACL),
		module.Def("remove", removeUnlessReadOnly),
		module.Def("set_attributes", setAttributes),
		module.Def("set_mode", ignoreMode),
		module.Def("set_perms", setACL),
		module.Def("stats", windowsStats),
		module.Def("symlink", windowsSymlink),
		module.Def("uid_to_user", sidToUser),
		module.Def("user_to_uid", userToSID),
		module.Def("version", fileVersion),
		module.Def("version_details", versionDetails),
	}
}

// forPlatform leaves out what means nothing on Windows.
func forPlatform(all []module.Func) []module.Func {
	unixOnly := []string{
		"chattr", "get_devmm", "get_selinux_context", "is_blkdev", "is_chrdev", "is_fifo", "is_hardlink", "lsattr", "mknod",
		"mknod_blkdev", "mknod_chrdev", "mknod_fifo", "open_files", "restorecon", "set_selinux_context", "statvfs",
	}
	return slices.DeleteFunc(all, func(fn module.Func) bool { return slices.Contains(unixOnly, fn.Name) })
}
