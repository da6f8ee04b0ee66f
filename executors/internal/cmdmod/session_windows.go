package cmdmod

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/pypath"
	"pinch/internal/value"
	"pinch/internal/winacl"
)

// session is the part of running a command that depends on the platform.
type session struct {
	*request
	logon          *host.Logon // nil without runas
	restoreConsole func()      // nil without windows_codepage
}

func (r *request) openSession(_ context.Context, env *module.Env) (s *session, err error) {
	if r.Group != "" {
		return nil, module.Invalidf("group is not currently available on Windows")
	}
	s = &session{request: r}
	if r.Runas != "" {
		if s.logon, err = host.LogOn(r.Runas, cmp.Or(r.Password, statePassword(env))); err != nil {
			return nil, module.Errorf("%w", err)
		}
	}
	if r.CodePage != 0 {
		if s.restoreConsole, err = host.SetConsoleCodePage(uint32(r.CodePage)); err != nil {
			s.close()
			return nil, module.Errorf("%w", err)
		}
	}
	return s, nil
}

// statePassword goes with the running state's runas. The password of any state but cmd means something else.
func statePassword(env *module.Env) string {
	password := env.Low.Get("runas_password")
	if env.Low.GetStr("state") == "cmd" && env.Low.Has("password") {
		password = env.Low.Get("password")
	}
	if value.IsNone(password) {
		return ""
	}
	return text(password)
}

func (s *session) close() {
	if s.restoreConsole != nil {
		s.restoreConsole()
	}
	if s.logon != nil {
		if s.Bg {
			s.logon.KeepProfile()
		}
		s.logon.Close()
	}
}

func (s *session) command() (host.Command, error) {
	c, err := s.invocation()
	c.Native.Logon, c.Native.SharedConsole = s.logon, s.restoreConsole != nil
	return c, err
}

// home is the profile folder of the command's user, or else the root of the system's drive.
func (s *session) home(context.Context, *module.Env) string {
	variables, _ := s.inheritedVariables() // environment reports a failure
	if home := variables.GetStr(variableName(variables, "USERPROFILE")); filepath.IsAbs(home) && pypath.IsDir(home) {
		return home
	}
	return cmp.Or(os.Getenv("SystemDrive"), "C:") + `\`
}

func (s *session) inheritedVariables() (*value.Dict, error) {
	if s.logon == nil {
		return parseVariables(os.Environ()), nil
	}
	entries, err := s.logon.Environ()
	return parseVariables(entries), err
}

func (s *session) environment(_ context.Context, env *module.Env) ([]string, error) {
	all, err := s.inheritedVariables()
	if err != nil {
		return nil, module.Errorf("Environment could not be retrieved for user '%s': %w", s.Runas, err)
	}
	if s.CleanEnv {
		all.Clear()
	}
	for name, content := range s.givenVariables(env).Fields() {
		all.Set(variableName(all, name), content)
	}
	return s.entries(all), nil
}

// variableName returns the spelling that a name already has, since case does not count.
func variableName(variables *value.Dict, name string) string {
	for known := range variables.Fields() {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	return name
}

// decoder reads output as UTF-8 if it can, and otherwise in the code page of the command's console.
func (s *session) decoder() (func(string) string, error) {
	page := cmp.Or(uint32(s.CodePage), host.OEMCodePage)
	switch encodingKey(s.OutputEncoding) {
	case "":
	case "oem":
		return func(raw string) string { return host.DecodeCodePage(host.OEMCodePage, raw) }, nil
	case "mbcs", "ansi":
		return func(raw string) string { return host.DecodeCodePage(host.ANSICodePage, raw) }, nil
	default:
		return decoder(s.OutputEncoding)
	}
	return func(raw string) string {
		// One bad spot, as where output was cut, does not make the rest another encoding.
		if utf8.ValidString(raw) || mostlyUTF8(raw) {
			return replaceInvalid(raw)
		}
		return host.DecodeCodePage(page, raw)
	}, nil
}

func mostlyUTF8(raw string) bool {
	var good, bad int
	for _, c := range raw {
		if c == utf8.RuneError {
			bad++
		} else if c >= utf8.RuneSelf {
			good++
		}
	}
	return good > 10*bad
}

// display is the command as Salt's messages show it.
func (r *request) display() string { return value.String(r.Cmd) }

// prepareScript has nothing to do, since the extension says what runs a script.
func (*request) prepareScript(string, []byte) {}

// programFolder gives another user's script a folder of its own. The shells find a script by listing its folder, and
// SYSTEM's temporary one is closed to that.
func (r *request) programFolder() (dir string, remove func(), err error) {
	if r.Runas == "" {
		return os.TempDir(), func() {}, nil
	}
	private, err := r.programACL()
	if err != nil {
		return "", nil, err
	}
	dir = filepath.Join(os.TempDir(), "__salt.tmp."+strings.ToLower(rand.Text()))
	if err = host.MakePrivateDir(dir); err == nil {
		_, err = winacl.File(dir).Converge(private, false)
	}
	if err != nil {
		os.Remove(dir)
		return "", nil, module.Errorf("Unable to write the script: %s", module.OSErrorText(err))
	}
	return dir, func() { os.Remove(dir) }, nil // it stays if a script in the background is still in it
}

// programACL lets the command's user read and run, and keeps out all others but SYSTEM and the administrators.
func (r *request) programACL() (winacl.Wanted, error) {
	readers := value.NewDict()
	if r.Runas != "" {
		if _, err := winacl.Lookup(r.Runas); err != nil {
			return winacl.Wanted{}, module.Errorf("User '%s' is not available", r.Runas)
		}
		readers.Set(r.Runas, value.DictOf("perms", "read_execute"))
	}
	return winacl.Private(readers)
}

func (r *request) storeProgram(_ context.Context, _ *module.Env, file string, content []byte) error {
	private, err := r.programACL()
	if err != nil {
		return err
	}
	err = host.WriteFile(file, content, host.WriteOptions{Exclusive: true, NoSync: true, Secure: func(temp string) error {
		_, err := winacl.File(temp).Converge(private, false)
		return err
	}})
	if err != nil {
		return module.Errorf("Unable to write the script: %s", module.OSErrorText(err))
	}
	return nil
}
