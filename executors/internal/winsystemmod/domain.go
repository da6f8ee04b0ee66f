//go:build windows

package winsystemmod

import (
	"cmp"
	"context"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
	"pinch/internal/wincall"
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
	return worked(env, "join the workgroup", joinWorkgroup(strings.ToUpper(a.Workgroup))), nil
}

func joinWorkgroup(name string) error {
	return wincall.Net("NetJoinDomain", nil, name, nil, nil, nil, 0)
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
	options := setupJoinDomain | setupJoinIfJoined | setupWithNewName
	if !a.Exists {
		options |= setupAccountCreate
	}
	err := wincall.Net("NetJoinDomain", nil, a.Domain, strings.ReplaceAll(a.OU, `\`, ""), qualify(a.Username, a.Domain),
		*cmp.Or(a.Password, new("")), options)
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
	var options int
	if a.Disable {
		options = setupAccountDelete
	}
	if !worked(env, "leave the domain", wincall.Net("NetUnjoinDomain", nil, qualify(a.Username, a.Domain), *cmp.Or(a.Password, new("")), options)) ||
		!worked(env, "join the workgroup", joinWorkgroup(a.Workgroup)) {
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
