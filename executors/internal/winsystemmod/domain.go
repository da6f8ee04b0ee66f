//go:build windows

package winsystemmod

import (
	"cmp"
	"context"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wininfo"
)

// The NETSETUP_ options.
const (
	setupJoinDomain    = 0x1
	setupAccountCreate = 0x2
	setupAccountDelete = 0x4 // which only disables it
	setupJoinIfJoined  = 0x20
	setupWithNewName   = 0x400
)

func netapi(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("netapi32.dll").NewProc(name)
}

// netCall calls a function that takes a server, which is this host, some texts and then options. An empty text is NULL.
func netCall(name string, options uintptr, texts ...string) error {
	var pinned runtime.Pinner
	defer pinned.Unpin()
	args := []uintptr{0}
	for _, text := range texts {
		wide, err := optionalText(text)
		if err != nil {
			return err
		} else if wide != nil {
			pinned.Pin(wide)
		}
		args = append(args, uintptr(unsafe.Pointer(wide)))
	}
	function := netapi(name)
	if err := function.Find(); err != nil {
		return err
	}
	code, _, _ := function.Call(append(args, options)...)
	return wininfo.NetError(code)
}

// membership returns the DNS name of the host's domain, or the name of its workgroup.
func membership() (name string, inDomain bool, err error) {
	name, kind, err := wininfo.Membership()
	if kind == "Domain" {
		return cmp.Or(wininfo.DomainDNSName(), name), true, err
	}
	return name, false, err
}

// getDomainWorkgroup returns the name of the host's domain under "Domain", or that of its workgroup under "Workgroup".
func getDomainWorkgroup(context.Context, *module.Env, module.NoArgs) (value.Value, error) {
	name, inDomain, err := membership()
	if inDomain {
		return value.DictOf("Domain", name), err
	}
	return value.DictOf("Workgroup", name), err
}

type workgroupArgs struct {
	Workgroup string `salt:"workgroup"`
}

// setDomainWorkgroup moves a host that is in no domain to another workgroup, and reports whether it could.
func setDomainWorkgroup(_ context.Context, env *module.Env, a workgroupArgs) (value.Value, error) {
	return worked(env, "join the workgroup", netCall("NetJoinDomain", 0, strings.ToUpper(a.Workgroup), "", "", "")), nil
}

const passwordMissing = "Must specify a password if you pass a username"

type joinArgs struct {
	Domain   string  `salt:"domain"`
	Username string  `salt:"username,default=None"`
	Password *string `salt:"password,default=None"`
	OU       string  `salt:"account_ou,default=None"`
	Exists   bool    `salt:"account_exists,default=False"`
	Restart  bool    `salt:"restart,default=False"`
}

// joinDomain joins the host to an Active Directory domain, which takes effect at the next boot.
func joinDomain(ctx context.Context, env *module.Env, a joinArgs) (value.Value, error) {
	switch current, inDomain, err := membership(); {
	case err != nil:
		return nil, err
	case inDomain && strings.EqualFold(current, a.Domain):
		return value.Str("Already joined to " + a.Domain), nil
	case a.Username != "" && a.Password == nil:
		return nil, module.Invalidf(passwordMissing)
	}
	var options uintptr = setupJoinDomain | setupJoinIfJoined | setupWithNewName
	if !a.Exists {
		options |= setupAccountCreate
	}
	err := netCall("NetJoinDomain", options, a.Domain, strings.ReplaceAll(a.OU, `\`, ""), qualify(a.Username, a.Domain), *cmp.Or(a.Password, new("")))
	if err != nil {
		return nil, module.Errorf("%v", err)
	}
	return rebootIf(ctx, env, a.Restart, value.DictOf("Domain", a.Domain))
}

type unjoinArgs struct {
	Username  string  `salt:"username,default=None"`
	Password  *string `salt:"password,default=None"`
	Domain    string  `salt:"domain,default=None"`
	Workgroup string  `salt:"workgroup,default=WORKGROUP"`
	Disable   bool    `salt:"disable,default=False"`
	Restart   bool    `salt:"restart,default=False"`
}

// unjoinDomain takes the host out of its domain and into a workgroup, or returns False.
func unjoinDomain(ctx context.Context, env *module.Env, a unjoinArgs) (value.Value, error) {
	current, inDomain, err := membership()
	switch {
	case err != nil:
		return nil, err
	case !inDomain && strings.EqualFold(current, a.Workgroup):
		return value.Str("Already joined to " + a.Workgroup), nil
	case a.Domain == "" && qualify(a.Username, "") != a.Username:
		return nil, module.Invalidf("Must specify domain if not supplied in username")
	case a.Username != "" && a.Password == nil:
		return nil, module.Invalidf(passwordMissing)
	}
	var options uintptr
	if a.Disable {
		options = setupAccountDelete
	}
	if !worked(env, "leave the domain", netCall("NetUnjoinDomain", options, qualify(a.Username, a.Domain), *cmp.Or(a.Password, new("")))) ||
		!worked(env, "join the workgroup", netCall("NetJoinDomain", 0, a.Workgroup, "", "", "")) {
		return value.False, nil
	}
	return rebootIf(ctx, env, a.Restart, value.DictOf("Workgroup", a.Workgroup))
}

// qualify adds the domain to a user's name that has none.
func qualify(username, domain string) string {
	if username == "" || strings.ContainsAny(username, `\@`) {
		return username
	}
	return username + "@" + domain
}

func rebootIf(ctx context.Context, env *module.Env, wanted bool, outcome *value.Dict) (_ value.Value, err error) {
	var scheduled value.Value = value.False
	if wanted {
		scheduled, err = env.Call(ctx, "system.reboot")
	}
	outcome.Set("Restart", scheduled)
	return outcome, err
}
