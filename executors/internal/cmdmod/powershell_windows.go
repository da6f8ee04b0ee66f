package cmdmod

import (
	"context"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/winreg"
)

// WindowsFuncs lists the functions that only Windows has, or that differ there.
func WindowsFuncs() []module.Func {
	return []module.Func{
		module.Def("powershell", powerShell),
		module.Def("powershell_all", powerShellAll),
		module.Def("shell_info", windowsShellInfo),
	}
}

type powerShellStart struct {
	Cmd   value.Value `salt:"cmd"`
	Cwd   string      `salt:"cwd,default=None"`
	Stdin value.Value `salt:"stdin,default=None"`
	Runas string      `salt:"runas,default=None"`
	Shell string      `salt:"shell,default=powershell"`
	envParams
	Rstrip         bool    `salt:"rstrip,default=True"`
	Umask          *string `salt:"umask,default=None"`
	OutputEncoding string  `salt:"output_encoding,default=None"`
	OutputLoglevel string  `salt:"output_loglevel,default=debug"`
}

type jsonParams struct {
	Password string `salt:"password,default=None"`
	Depth    *int   `salt:"depth,default=None"`
	Encode   bool   `salt:"encode_cmd,default=False"`
}

// runForJSON runs a command whose output goes through ConvertTo-JSON, inside the given format.
func (p jsonParams) runForJSON(ctx context.Context, env *module.Env, args any, format string) (res result, command string, err error) {
	r, err := newRequest(ctx, env, args)
	if err != nil {
		return res, "", err
	}
	if r.Shell != "powershell" && r.Shell != "pwsh" {
		return res, "", module.Errorf("Must specify a valid powershell binary. Must be 'powershell' or 'pwsh'")
	}
	// These two must see the command before it is encoded.
	if err := r.renderTemplates(ctx, env); err != nil {
		return res, "", err
	}
	if err := r.checkPermitted(ctx, env); err != nil {
		return res, "", err
	}
	command = strings.TrimSpace(strings.Join(value.Strings(r.Cmd), " ")) + " | ConvertTo-JSON"
	if p.Depth != nil {
		command += " -Depth " + strconv.Itoa(*p.Depth)
	}
	if command = fmt.Sprintf(format, command); p.Encode {
		command = encodeForPowerShell("$ProgressPreference='SilentlyContinue'; " + command)
	}
	r.Cmd, r.EncodedCmd = value.Str(command), p.Encode
	res, err = r.launch(ctx, env)
	return res, command, err
}

// parseOutput reads JSON. As in Salt, a bare number, true, false or null stays text.
func parseOutput(stdout string) (value.Value, error) {
	if stdout == "" || !strings.Contains(`"{[`, stdout[:1]) {
		stdout = `"` + stdout + `"`
	}
	return json.Load(stdout)
}

type powerShellArgs struct {
	powerShellStart
	HideOutput bool `salt:"hide_output,default=False"`
	controlParams
	jsonParams
	finalParams
}

// powerShell runs a PowerShell command and returns its objects as data, by way of ConvertTo-JSON.
// Output that is not JSON gives an empty dict.
func powerShell(ctx context.Context, env *module.Env, a powerShellArgs) (value.Value, error) {
	res, _, err := a.runForJSON(ctx, env, a, "try { %s } catch { Write-Error $_ }")
	if err != nil {
		return nil, err
	}
	data, err := parseOutput(res.stdout)
	if err != nil {
		env.Log.Error("Error converting PowerShell JSON return: " + err.Error())
		return value.NewDict(), nil
	}
	return data, nil
}

type powerShellAllArgs struct {
	powerShellStart
	Quiet module.Ignored `salt:"quiet,default=False"`
	controlParams
	jsonParams
	ForceList bool `salt:"force_list,default=False"`
	finalParams
}

// powerShellAll is cmd.powershell with the pid, retcode and stderr. The data is under result, if there is any.
func powerShellAll(ctx context.Context, env *module.Env, a powerShellAllArgs) (value.Value, error) {
	res, command, err := a.runForJSON(ctx, env, a, "%s")
	if err != nil {
		return nil, err
	}
	ret := res.dict()
	var data value.Value
	if res.stdout != "" {
		if data, err = parseOutput(res.stdout); err != nil {
			ret.Set("cmd", command)
			return nil, module.ErrorWithInfo("cmd.powershell_all cannot parse the Powershell output.", ret)
		}
	}
	ret.Delete("stdout")
	if a.ForceList {
		ret.Set("result", value.NewList(value.Listify(data)...))
	} else if data != nil {
		ret.Set("result", data)
	}
	return ret, nil
}

func encodeForPowerShell(command string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(command) // it replaces rather than fails
	return base64.StdEncoding.EncodeToString([]byte(wide))
}

// plainErrors keeps the error messages of the XML in which PowerShell answers an encoded command, and drops its progress.
func (*session) plainErrors(stderr string) string {
	body, isXML := strings.CutPrefix(stderr, "#< CLIXML")
	before, document, found := strings.Cut(body, "<Objs ")
	var records struct {
		Lines []struct {
			Stream string `xml:"S,attr"`
			Text   string `xml:",chardata"`
		} `xml:"S"`
	}
	if !isXML || found && xml.Unmarshal([]byte("<Objs "+document), &records) != nil {
		return stderr
	}
	var messages strings.Builder
	for _, line := range records.Lines {
		if line.Stream == "Error" {
			messages.WriteString(line.Text)
		}
	}
	unescaped := regexp.MustCompile(`_x[[:xdigit:]]{4}_`).ReplaceAllStringFunc(messages.String(), func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
	return strings.TrimLeft(before, "\r\n") + unescaped
}

// windowsShellInfo tells whether a shell or interpreter is installed, where, and in which version.
// It looks Windows PowerShell up in the registry.
func windowsShellInfo(ctx context.Context, env *module.Env, a shellInfoArgs) (value.Value, error) {
	if a.Shell != "powershell" {
		return shellInfo(ctx, env, a)
	}
	// Every version since 3.0 is under "3".
	entries, _ := winreg.Key{Hive: "HKLM", Path: `SOFTWARE\Microsoft\PowerShell\3\PowerShellEngine`}.Entries()
	info := value.DictOf("installed", true, "path", firstProgram("powershell.exe"))
	for _, entry := range entries {
		switch name, text := strings.ToLower(entry.Name), entry.Text(); name {
		case "":
		case "powershellversion":
			parts := strings.Split(text, ".")
			info.Update(value.DictOf("psversion", text, "version_raw", text, "version", strings.Join(parts[:min(3, len(parts))], ".")))
		case "runtimeversion":
			info.Set("crlversion", strings.TrimLeft(text, "vV"))
		case "pscompatibleversion":
			info.Set("pscompatibleversions", strings.Split(strings.ReplaceAll(text, " ", ""), ","))
		default:
			info.Set(name, entry.Data())
		}
	}
	if !info.Has("version") {
		return value.DictOf("error", "Unable to locate 'powershell' Reason: Cannot be found in registry.", "installed", false), nil
	}
	return info, nil
}
