package config

import (
	"errors"
	"net"
	"slices"
	"strings"

	"pinch/internal/value"
)

// A gap is a setting of Salt's that Pinch cannot honour.
type gap struct {
	key string
	// inUse narrows down when a setting that is true or not empty asks for something. Nil means always.
	inUse  condition
	remark string
}

// refused lists the gaps that would make the minion unreachable, less safe, or wrong without a sign.
func refused() []gap {
	return []gap{
		{"transport", withMaster(otherThan("zeromq")), "must be zeromq, the only transport that Pinch speaks"},
		{"master_type", withMaster(otherThan("str", "failover", "distributed")), "must be str, failover, distributed or disable"},
		{"discovery", withMaster(isSet), "is not supported by Pinch; set 'master' instead"},
		{"fips_mode", nil, "is not supported: Pinch does not limit itself to FIPS algorithms"},

		{"fileserver_backend", withLocalFiles(otherThan("roots")), "must be roots: without a master, Pinch reads only file_roots"},
		{"ext_pillar", withLocalFiles(isSet), "is not supported: without a master, Pinch reads only pillar_roots"},
		{"master_tops", withLocalFiles(isSet), "is not supported: without a master, Pinch reads only top files"},

		{"sudo_user", nil, "is not supported: Pinch would run jobs as its own user"},
		{"module_executors", otherThan("direct_call"), "must be direct_call: Pinch has no other executor"},
		{"providers", overridesProviders, "is not supported: Pinch chooses each module's provider itself"},
		{"snapper_states", nil, "is not supported: Pinch would run states without taking snapshots"},
	}
}

// ignored lists the gaps that only cost a side feature.
func ignored() []gap {
	return []gap{
		{"scheduler_before_connect", withMaster(isSet), "is ignored: the schedule starts once a master has given the first pillar"},
		{"engines", nil, "is ignored: Pinch runs no engines"},
		{"reactor", nil, "is ignored: Pinch runs no reactor"},
		{"cache_jobs", nil, "is ignored: Pinch keeps no returns that the master has"},
		{"grains_refresh_pre_exec", nil, "is ignored: Pinch does not collect the grains before each job"},
		{"log_granular_levels", nil, "is ignored: Pinch has one level for each log"},
		{"log_rotate_max_bytes", nil, "is ignored: Pinch leaves rotating its log to logrotate"},
		{"fibre_channel_grains", nil, "is ignored: Pinch has no fc_wwn grain"},
		{"iscsi_grains", nil, "is ignored: Pinch has no iscsi_iqn grain"},
		{"nvme_grains", nil, "is ignored: Pinch has no nvme_nqn grain"},
		{"modules_max_memory", otherThan("-1", "0"), "is ignored: Pinch sets no such limit"},
		{"tracing", isEnabled, "is ignored: Pinch exports no traces"},
		{"metrics", isEnabled, "is ignored: set 'metrics_address' for Pinch's own metrics"},
		{"metrics_address", lacksPort, "must be a host and a port, such as 127.0.0.1:9474, so no metrics are served"},
	}
}

// Check reports the settings that Pinch cannot honour: in err those that should stop it from starting, and in
// warnings the others, along with what Load found odd.
func (c *Config) Check() (warnings []string, err error) {
	var failures []error
	for _, remark := range c.remarksOn(refused()) {
		failures = append(failures, errors.New(remark))
	}
	warnings = slices.Concat(c.warnings, c.remarksOn(ignored()))
	for key, v := range c.opts.Fields() {
		if text, ok := v.(value.Str); ok && strings.HasPrefix(string(text), "sdb://") {
			warnings = append(warnings, c.about(key, "stays as it is written: Pinch does not look up sdb:// values"))
		}
	}
	return warnings, errors.Join(failures...)
}

func (c *Config) remarksOn(gaps []gap) []string {
	var remarks []string
	for _, gap := range gaps {
		if isSet(c, gap.key) && (gap.inUse == nil || gap.inUse(c, gap.key)) {
			remarks = append(remarks, c.about(gap.key, gap.remark))
		}
	}
	return remarks
}

type condition = func(c *Config, key string) bool

func isSet(c *Config, key string) bool     { return c.Bool(key) }
func isEnabled(c *Config, key string) bool { return c.opts.GetDict(key).GetBool("enabled") }

func lacksPort(c *Config, key string) bool {
	_, port, err := net.SplitHostPort(c.Str(key))
	return err != nil || port == ""
}

// overridesProviders overlooks the common entries that only name what Pinch would choose on such a host.
func overridesProviders(c *Config, key string) bool {
	for name, provider := range c.opts.GetDict(key).Fields() {
		switch name + ": " + value.String(provider) {
		case "service: systemd", "service: systemd_service", "pkg: aptpkg", "pkg: yumpkg":
		default:
			return true
		}
	}
	return false
}

func otherThan(allowed ...string) condition {
	return func(c *Config, key string) bool {
		return slices.ContainsFunc(c.Strings(key), func(item string) bool { return !slices.Contains(allowed, item) })
	}
}

func withMaster(holds condition) condition {
	return func(c *Config, key string) bool { return !c.Masterless() && holds(c, key) }
}

func withLocalFiles(holds condition) condition {
	return func(c *Config, key string) bool { return c.localFiles() && holds(c, key) }
}
