package iptablesmod

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/state/run"
	"pinch/internal/value"
)

// targetOptions are written after the matches, in the order that Salt writes them.
const targetOptions = `j jump add-set and-mark and-tos checksum-fill clamp-mss-to-pmtu clustermac ctevents ctmask del-set
	ecn-tcp-remove exist expevents gateway hash-init hashmode helper label local-node log-ip-options log-level log-prefix
	log-tcp-options log-tcp-sequence log-uid mask new nfmask nflog-group nflog-prefix nflog-range nflog-threshold nodst
	notrack on-ip on-port or-mark or-tos persistent queue-balance queue-bypass queue-num random rateest-ewmalog
	rateest-interval rateest-name reject-with restore restore-mark save-mark selctx set-class set-dscp set-dscp-class
	set-mark set-mss set-tos set-xmark strip-options timeout to to-destination to-ports to-source total-nodes tproxy-mark
	ttl-dec ttl-inc ttl-set type ulog-cprange ulog-nlgroup ulog-prefix ulog-qthreshold xor-mark xor-tos zone dst-pfx hl-dec
	hl-inc hl-set hmark-dport-mask hmark-dst-prefix hmark-mod hmark-offset hmark-proto-mask hmark-rnd hmark-spi-mask
	hmark-sport-mask hmark-src-prefix hmark-tuple led-always-blink led-delay led-trigger-id queue-cpu-fanout src-pfx to-port
	addr and-mask delude honeypot or-mask prefix reset reuse set-mac shift static tarpit tname ttl`

type buildArgs struct {
	place
	Command  string `salt:"command,default=None"`
	Position string `salt:"position,default=''"`
	Full     bool   `salt:"full,default=None"`
	familyArgs
	Options *value.Dict `salt:"**kwargs"`
}

// buildRule writes keyword arguments as the options of a rule, and with full as a whole command.
// A value that starts with "!" or "not" negates its option; connstate stands for --state, and name_ for --name.
func buildRule(_ context.Context, _ *module.Env, a buildArgs) (value.Value, error) {
	rule, ok := ruleText(a.Options)
	switch {
	case !ok:
		return value.Str("Error: protocol must be specified"), nil
	case !a.Full:
		return value.Str(rule), nil
	case a.Table == "":
		return value.Str("Error: Table needs to be specified"), nil
	case a.Chain == "":
		return noChain, nil
	case a.Command == "":
		return value.Str("Error: Command needs to be specified"), nil
	}
	return value.Str(fmt.Sprintf("%s --wait -t %s %s %s %s %s", a.program(), a.Table, flagFor(a.Command), a.Chain, a.Position, rule)), nil
}

func flagFor(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// builder moves options into the parts of a rule, one kind after another.
type builder struct {
	options *value.Dict
	parts   []string
}

// ruleText fails if several ports are given without a protocol.
func ruleText(options *value.Dict) (text string, ok bool) {
	b := builder{options: value.NewDict()}
	for key, content := range options.Fields() {
		if key != "name" && key != "save" && key != "umask" && !strings.HasPrefix(key, "__") && !run.IsEngineKeyword(key) {
			b.options.Set(key, content)
		}
	}
	b.rename("target", "jump")
	if b.options.GetStr("match") != "policy" { // that match has a --proto of its own
		b.rename("proto", "protocol")
	}
	hasProtocol := b.options.Has("protocol")

	b.move("if", "-i")
	b.move("of", "-o")
	b.move("protocol", "-p")
	b.moveMatches()
	if b.options.Has("connstate") {
		b.need("state")
	}
	b.move("connstate", "--state")
	b.move("dport", "--dport")
	b.move("sport", "--sport")
	for _, key := range []string{"dports", "sports"} {
		if b.options.Has(key) && b.need("multiport") && !hasProtocol {
			return "", false
		}
		b.movePorts(key)
	}
	if b.options.Has("comment") {
		b.need("comment")
		b.parts = append(b.parts, `--comment "`+value.String(b.options.Delete("comment"))+`"`)
	}
	if b.options.GetBool("set") {
		b.move("set", "--match-set")
	}
	target := b.takeTarget()
	for _, key := range value.Strings(value.NewList(b.options.Keys()...)) {
		b.move(key, flagFor(key))
	}
	return strings.Join(append(b.parts, target...), " "), true
}

func (b *builder) rename(from, to string) {
	if b.options.Has(from) {
		b.options.Set(to, b.options.Delete(from))
	}
}

// need loads a match, and reports whether it was missing.
func (b *builder) need(match string) bool {
	missing := !slices.Contains(b.parts, "-m "+match)
	if missing {
		b.parts = append(b.parts, "-m "+match)
	}
	return missing
}

// negation splits a value into "! " or "", and the rest.
func negation(text string) (mark, rest string) {
	if !strings.HasPrefix(text, "!") && !strings.HasPrefix(text, "not") {
		return "", text
	}
	return "! ", strings.NewReplacer("! ", "", "!", "", "not ", "", "not", "").Replace(text)
}

func textOf(content value.Value) string {
	if value.IsNone(content) {
		return ""
	}
	return value.String(content)
}

func withValue(flag, text string) string {
	if text == "" {
		return flag
	}
	return flag + " " + text
}

func (b *builder) move(key, flag string) {
	if b.options.Has(key) {
		mark, text := negation(textOf(b.options.Delete(key)))
		b.parts = append(b.parts, withValue(mark+flag, text))
	}
}

func (b *builder) moveMatches() {
	for _, item := range value.Strings(b.options.Delete("match")) {
		for match := range strings.SplitSeq(item, ",") {
			b.parts = append(b.parts, "-m "+match)
			if b.options.Has("name_") && slices.Contains([]string{"pknock", "quota2", "recent"}, strings.TrimSpace(match)) {
				b.parts = append(b.parts, "--name "+value.String(b.options.Delete("name_")))
			}
		}
	}
	b.move("proto", "--proto")
	for _, set := range value.Strings(b.options.Delete("match-set")) {
		mark, text := negation(set)
		b.parts = append(b.parts, "-m set "+mark+"--match-set "+text)
	}
}

// movePorts writes a list of ports, which one negated port negates as a whole.
func (b *builder) movePorts(key string) {
	if !b.options.Has(key) {
		return
	}
	ports, mark := value.Strings(b.options.Delete(key)), ""
	for i, port := range ports {
		if own, rest := negation(port); own != "" {
			mark, ports[i] = own, rest
		}
	}
	b.parts = append(b.parts, mark+"--"+key+" "+strings.Join(ports, ","))
}

func (b *builder) takeTarget() (parts []string) {
	for key := range strings.FieldsSeq(targetOptions) {
		if !b.options.Has(key) {
			continue
		}
		text := textOf(b.options.Delete(key))
		if strings.ContainsAny(text, " \t\n\r\v\f") {
			text = `"` + text + `"`
		}
		parts = append(parts, withValue("--"+key, text))
	}
	return parts
}
