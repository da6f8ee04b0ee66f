//go:build windows

package winacl

// Set writes the wanted entries whether or not they differ. With Reset nothing else remains but what is inherited.
func (o Object) Set(w Wanted) error {
	rules, err := w.rules(o.terms(), o.hasChildren())
	if err != nil {
		return err
	}
	list, err := o.readList()
	if err != nil {
		return err
	}
	if w.Reset {
		list.entries = nil
	}
	if w.Inheritance != nil {
		list.setInheritance(*w.Inheritance)
	}
	for _, r := range rules {
		list.put(r.entry)
	}
	return o.writeList(list)
}
