package jinja

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pinch/internal/py"
	"pinch/internal/value"
)

type linkPatterns struct{ word, parts, web, email, scheme *regexp.Regexp }

var linkSyntax = sync.OnceValue(func() linkPatterns {
	const (
		letter    = `\pL\pN_`
		label     = `[` + letter + `%-]`
		named     = `(https?://|www\.)(` + label + `+\.)*([a-z]{2,63}|xn--[` + letter + `%]{2,59})`
		wellKnown = `(` + label + `{2,63}\.)+(com|edu|gov|info|int|mil|net|org)`
		numeric   = `https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}\])`
	)
	return linkPatterns{
		word:   regexp.MustCompile(`[^\s\v\pZ]+`),
		parts:  regexp.MustCompile(`^((?:\(|<|&lt;)*)(.*?)((?:[)>.,]|&gt;)*)$`),
		web:    regexp.MustCompile(`(?i)^(` + named + `|` + wellKnown + `|` + numeric + `)(:\d{1,5})?([/?#].*)?$`),
		email:  regexp.MustCompile(`^.+@[` + letter + `][` + letter + `.-]*\.[` + letter + `]+$`),
		scheme: regexp.MustCompile(`^[` + letter + `.+-]{2,}:/{0,2}$`),
	}
})

// linker turns the addresses in escaped text into HTML links.
type linker struct {
	linkPatterns
	maxLabel int    // -1 for no limit
	attrs    string // of a link that is not for mail
	schemes  []string
}

func filterURLize(c call) (value.Value, error) {
	var v, limit, target, rel, schemes value.Value
	var noFollow bool
	if err := c.unpack("value", &v, "trim_url_limit?", &limit, "nofollow?", &noFollow,
		"target?", &target, "rel?", &rel, "extra_schemes?", &schemes); err != nil {
		return nil, err
	}
	l := linker{linkSyntax(), -1, linkAttrs(rel, noFollow, target), value.Strings(schemes)}
	for _, scheme := range l.schemes {
		if !l.scheme.MatchString(scheme) {
			return nil, py.Errorf(classArgument, "%s is not a valid URI scheme prefix.", value.Repr(value.Str(scheme)))
		}
	}
	text, err := escape(v)
	if err == nil && !value.IsNone(limit) {
		l.maxLabel, err = py.Index(limit)
	}
	if err != nil {
		return nil, err
	}
	return markupIf(c.escaping, l.word.ReplaceAllStringFunc(value.String(text), l.linkWord)), nil
}

func linkAttrs(rel value.Value, noFollow bool, target value.Value) string {
	given, _ := py.AsStr(rel)
	relations := append(strings.Fields(given), "noopener")
	if noFollow {
		relations = append(relations, "nofollow")
	}
	slices.Sort(relations)
	attrs := ` rel="` + escapeText(strings.Join(slices.Compact(relations), " ")) + `"`
	if value.Truth(target) {
		attrs += ` target="` + escapeFormatted(target, value.String(target)) + `"`
	}
	return attrs
}

// linkWord leaves the punctuation around a word out of its link, but for brackets that close one inside it.
func (l linker) linkWord(word string) string {
	parts := l.parts.FindStringSubmatch(word)
	before, address, after := parts[1], parts[2], parts[3]
	for _, pair := range [][2]string{{"(", ")"}, {"<", ">"}, {"&lt;", "&gt;"}} {
		opened := strings.Count(address, pair[0])
		if opened > strings.Count(address, pair[1]) {
			pieces := strings.SplitAfterN(after, pair[1], opened+1)
			address, after = address+strings.Join(pieces[:len(pieces)-1], ""), pieces[len(pieces)-1]
		}
	}
	return before + l.link(address) + after
}

func (l linker) link(address string) string {
	anchor := func(href, attrs, label string) string { return `<a href="` + href + `"` + attrs + `>` + label + `</a>` }
	mailbox, explicit := strings.CutPrefix(address, "mailto:")
	switch {
	case l.web.MatchString(address):
		href, label := address, []rune(address)
		if !strings.HasPrefix(href, "http://") && !strings.HasPrefix(href, "https://") {
			href = "https://" + href
		}
		if l.maxLabel >= 0 && len(label) > l.maxLabel {
			return anchor(href, l.attrs, string(label[:l.maxLabel])+"...")
		}
		return anchor(href, l.attrs, address)
	case l.email.MatchString(mailbox) &&
		(explicit || mailbox[0] != '@' && !strings.HasPrefix(mailbox, "www.") && !strings.Contains(mailbox, ":")):
		return anchor("mailto:"+mailbox, "", mailbox)
	case slices.ContainsFunc(l.schemes, func(scheme string) bool { return address != scheme && strings.HasPrefix(address, scheme) }):
		return anchor(address, l.attrs, address)
	}
	return address
}
