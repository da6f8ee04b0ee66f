//go:build windows

package winacl

import (
	"fmt"
	"slices"

	"golang.org/x/sys/windows"

	"pinch/internal/module"
	"pinch/internal/value"
)

// Wanted is what a state asks of an object. The zero value asks nothing.
type Wanted struct {
	Owner string
	// Grant and Deny map accounts to {perms: ..., applies_to: ...}.
	Grant, Deny *value.Dict
	Inheritance *bool
	// Reset removes the object's own entries for accounts that are not listed.
	Reset bool
}

// rule is one account's part of Grant or Deny.
type rule struct {
	entry
	account string
	given   *value.Dict
}

func modeName(kind byte) string {
	if kind == deny {
		return "deny"
	}
	return "grant"
}

// rules checks and translates Deny and Grant.
func (w Wanted) rules(terms vocabulary, hasChildren bool) ([]rule, error) {
	var rules []rule
	for _, part := range []struct {
		kind     byte
		accounts *value.Dict
	}{{deny, w.Deny}, {grant, w.Grant}} {
		for account, given := range part.accounts.Fields() {
			r, err := newRule(terms, part.kind, account, given)
			if err != nil {
				return nil, err
			}
			if !hasChildren {
				r.flags = 0
			}
			rules = append(rules, r)
		}
	}
	return rules, nil
}

func newRule(terms vocabulary, kind byte, account string, given value.Value) (rule, error) {
	fields, _ := given.(*value.Dict)
	if !fields.Has("perms") {
		return rule{}, module.Invalidf("The permissions of %s must be a dictionary with the key 'perms'", account)
	}
	sid, err := Lookup(account)
	if err != nil {
		return rule{}, err
	}
	mask, err := terms.mask(fields.Get("perms"))
	if err != nil {
		return rule{}, err
	}
	scope := terms.scopes[0].bits
	if fields.Has("applies_to") {
		var ok bool
		if scope, ok = bitsOf(terms.scopes, fields.GetStr("applies_to")); !ok {
			return rule{}, module.Invalidf("Invalid 'applies_to' for type %s", terms.kind)
		}
	}
	return rule{entry{kind, byte(scope), mask, sidBytes(sid)}, account, fields}, nil
}

// Validate finds the mistakes in what is wanted of a file, before the file is made.
func (w Wanted) Validate() error { return w.validate(fileTerms()) }

// ValidateForKey is Validate for a registry key.
func (w Wanted) ValidateForKey() error { return w.validate(registryTerms()) }

func (w Wanted) validate(terms vocabulary) error {
	_, err := w.rules(terms, true)
	if err == nil && w.Owner != "" {
		_, err = Lookup(w.Owner)
	}
	return err
}

// satisfies reports whether the rule's entry is the only one of its sort. Its scope counts only if one was given.
func (l accessList) satisfies(r rule) bool {
	found := slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return !e.rivals(r.entry) })
	return len(found) == 1 && found[0].mask == r.mask && (!r.given.Has("applies_to") || found[0].flags&scopeFlags == r.flags)
}

// converge edits the list into what is wanted, and returns the changes in Salt's form.
func (l *accessList) converge(w Wanted, rules []rule, terms vocabulary) *value.Dict {
	changes := value.NewDict()
	if w.Inheritance != nil && *w.Inheritance == l.protected {
		l.setInheritance(*w.Inheritance)
		changes.Set("inheritance", *w.Inheritance)
	}
	l.entries = slices.DeleteFunc(l.entries, func(e entry) bool {
		if !w.Reset || e.inherited() || !e.plain() || slices.ContainsFunc(rules, func(r rule) bool { return e.rivals(r.entry) }) {
			return false
		}
		section(section(changes, "remove_perms"), Name(e.sid())).Set(modeName(e.kind), terms.describe(e))
		return true
	})
	for _, r := range rules {
		if l.satisfies(r) {
			continue
		}
		l.put(r.entry)
		change := section(section(changes, modeName(r.kind)+"_perms"), r.account)
		change.Set("permissions", r.given.Get("perms"))
		if r.given.Has("applies_to") {
			change.Set("applies_to", r.given.Get("applies_to"))
		}
	}
	return changes
}

func section(d *value.Dict, key string) *value.Dict {
	if !d.Has(key) {
		d.Set(key, value.NewDict())
	}
	return d.GetDict(key)
}

// Converge gives the object what is wanted, or in a test only looks. It returns the changes, also those made before a failure.
// The access list is written once, so the object is never left with a part of it.
func (o Object) Converge(w Wanted, test bool) (*value.Dict, error) {
	changes := value.NewDict()
	rules, err := w.rules(o.terms(), o.hasChildren())
	if err != nil {
		return changes, err
	}
	if w.Owner != "" {
		if err := o.convergeOwner(w.Owner, test, changes); err != nil {
			return changes, err
		}
	}
	list, err := o.readList()
	if err != nil {
		return changes, err
	}
	edits := list.converge(w, rules, o.terms())
	if edits.Len() > 0 && !test {
		if err := o.writeList(list); err != nil {
			return changes, err
		}
	}
	changes.Update(edits)
	return changes, nil
}

func (o Object) convergeOwner(account string, test bool, changes *value.Dict) error {
	wanted, err := Lookup(account)
	if err != nil {
		return err
	}
	current, _, err := o.Owner()
	if err != nil || windows.EqualSid(current, wanted) {
		return err
	}
	if !test {
		if err := o.SetOwner(wanted, nil); err != nil {
			return fmt.Errorf("Failed to change owner to %q: %w", Name(wanted), err)
		}
	}
	changes.Set("owner", Name(wanted))
	return nil
}

// Private asks for a file that only this process's user, SYSTEM and Administrators can reach, besides those in others.
func Private(others *value.Dict) (Wanted, error) {
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return Wanted{}, err
	}
	grants := others.Copy()
	for _, account := range []string{self.User.Sid.String(), "S-1-5-18", "S-1-5-32-544"} {
		grants.Set(account, value.DictOf("perms", "full_control"))
	}
	return Wanted{Grant: grants, Inheritance: new(false), Reset: true}, nil
}
