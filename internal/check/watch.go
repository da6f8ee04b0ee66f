package check

import (
	"slices"
	"strings"

	"pinch/internal/module"
	"pinch/internal/value"
)

// target is how a requisite or an "extend" names a state. An empty module fits any.
type target struct{ module, name string }

// watches reports the states for which Pinch fires a watch that Salt drops.
func (c *checker) watches() {
	if c.env.Config.Str("requisite_semantics") == "salt" {
		return
	}
	added := c.addedRequisites()
	for _, s := range c.states {
		requisites := slices.Concat(s.requisites(), added[target{s.module, s.id}], added[target{"", s.id}])
		if name := s.arg("name").text; name != "" {
			requisites = slices.Concat(requisites, added[target{s.module, name}])
		}
		if s.function == "" || !slices.Contains(requisites, "watch") {
			continue
		}
		at := s.file.at(s.line)
		if enable := s.arg("enable"); s.fullName() == "service.running" && enable.value() != value.None {
			c.add(at, Differs, "watch", "with enable", "when the service only needs enabling or disabling, Pinch also restarts it, and Salt does not")
		}
		if status, _ := c.judge(module.States, s.module+".mod_watch"); status != Unknown && slices.Contains(requisites, "onchanges") {
			c.add(at, Differs, "watch", "with onchanges", "when only the watched state changes, Pinch runs this one, and Salt skips it")
		}
	}
}

// requisites returns the keywords of a state, with watch_any as watch and so on.
func (s *state) requisites() []string {
	var keywords []string
	for _, arg := range s.args {
		keywords = append(keywords, strings.TrimSuffix(arg.key, "_any"))
	}
	return keywords
}

// addedRequisites collects what states get from others, through watch_in, onchanges_in and extend.
func (c *checker) addedRequisites() map[target][]string {
	added := map[target][]string{}
	for _, s := range c.states {
		if s.extends {
			added[target{s.module, s.id}] = append(added[target{s.module, s.id}], s.requisites()...)
		}
		for _, arg := range s.args {
			if arg.key != "watch_in" && arg.key != "onchanges_in" {
				continue
			}
			for _, item := range arg.children {
				moduleName, _, _ := strings.Cut(item.key, ".")
				if moduleName == "id" {
					moduleName = ""
				}
				to := target{moduleName, item.text}
				added[to] = append(added[to], strings.TrimSuffix(arg.key, "_in"))
			}
		}
	}
	return added
}
