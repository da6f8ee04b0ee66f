//go:build unix

package pybridge

// onedirPython is the interpreter in Salt's own packages.
func onedirPython() string { return "/opt/saltstack/salt/bin/python3" }

func hostPython() string { return defaultInterpreter }
