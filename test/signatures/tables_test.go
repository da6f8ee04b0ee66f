//go:build unix

package signatures_test

// saltFiles names the files of Salt's that supply a module, which is mostly one of the module's own name.
// Where Pinch has a package for each provider, that decides.
func saltFiles(kind, moduleName, goPackage string) []string {
	byPackage := map[string][]string{
		"aptmod":     {"aptpkg"},
		"dpkgmod":    {"dpkg_lowpkg"},
		"rpmmod":     {"rpm_lowpkg"},
		"systemdmod": {"systemd_service"},
		"sysvmod":    {"debian_service", "rh_service", "linux_service"},
		"yummod":     {"yumpkg"},
	}
	byModule := map[string][]string{
		"modules acl":        {"linux_acl"},
		"modules cmd":        {"cmdmod"},
		"modules debconf":    {"debconfmod"},
		"modules group":      {"groupadd"},
		"modules ini":        {"ini_manage"},
		"modules locale":     {"localemod"},
		"modules log":        {"logmod"},
		"modules pkg":        {"aptpkg", "yumpkg"},
		"modules random":     {"mod_random"},
		"modules service":    {"systemd_service"},
		"modules shadow":     {"linux_shadow"},
		"modules sys":        {"sysmod"},
		"modules sysctl":     {"linux_sysctl"},
		"modules user":       {"useradd"},
		"modules virtualenv": {"virtualenv_mod"},
		"states acl":         {"linux_acl"},
		"states debconf":     {"debconfmod"},
		"states ini":         {"ini_manage"},
		"states pip":         {"pip_state"},
		"states virtualenv":  {"virtualenv_mod"},
	}
	if files := byPackage[goPackage]; files != nil {
		return files
	}
	if files := byModule[kind+" "+moduleName]; files != nil {
		return files
	}
	return []string{moduleName}
}

// exceptions says why a function is not in Salt, or takes other parameters there.
func exceptions() map[string]string {
	const own = "Pinch's own"
	return map[string]string{
		"modules pinch.upgrade": own,
		"modules pinch.version": own,
		"states pinch.upgraded": own,
	}
}
