package iptablesmod

import (
	"errors"
	"strings"

	"pinch/internal/host"
	"pinch/internal/module"
	"pinch/internal/value"
)

// parseRules reads the format of iptables-save.
func parseRules(source, text string) (*value.Dict, error) {
	tables, table := value.NewDict(), value.NewDict()
	for i, line := range strings.Split(text, "\n") {
		var err error
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "*"):
			table = value.NewDict()
			tables.Set(line[1:], table)
		case strings.HasPrefix(line, ":"):
			err = addChain(table, line[1:])
		case strings.HasPrefix(line, "-A"):
			err = addRule(table, line)
		}
		if err != nil {
			return nil, module.Errorf("%s, line %d: %v", source, i+1, err)
		}
	}
	return tables, nil
}

func addChain(table *value.Dict, line string) error {
	words := append(strings.Fields(line), "[0:0]") // the counters may be left out
	if len(words) < 3 {
		return errors.New("a chain needs a name and a policy")
	}
	packets, bytes, _ := strings.Cut(strings.Trim(words[2], "[]"), ":")
	table.Set(words[0], value.DictOf("policy", words[1], "packet count", packets, "byte count", bytes,
		"rules", value.NewList(), "rules_comment", value.NewDict()))
	return nil
}

func addRule(table *value.Dict, line string) error {
	words, err := host.SplitWords(line)
	if err != nil {
		return err
	}
	if len(words) < 2 || !table.Has(words[1]) {
		return errors.New("the rule's chain is not declared")
	}
	chain, rule := table.GetDict(words[1]), parseOptions(words[2:])
	if rules, ok := chain.Get("rules").(*value.List); ok {
		rules.Append(rule)
	}
	if comments := value.Strings(rule.Get("comment")); len(comments) > 0 {
		chain.GetDict("rules_comment").Set(strings.Trim(comments[0], `"`), rule)
	}
	return nil
}

// parseOptions lists the values of each option. A negation goes in front of the value.
func parseOptions(words []string) *value.Dict {
	rule := value.NewDict()
	for len(words) > 0 {
		var parts []string
		if words[0] == "!" && len(words) > 1 {
			parts, words = []string{"!"}, words[1:]
		}
		option, end := words[0], 1
		if takesFreeText(option) {
			end = min(2, len(words))
		}
		for end < len(words) && words[end] != "!" && !strings.HasPrefix(words[end], "-") {
			end++
		}
		key, text := keyOf(option), value.Str(strings.Join(append(parts, words[1:end]...), " "))
		rule.Set(key, value.NewList(append(value.Listify(rule.Get(key)), text)...))
		words = words[end:]
	}
	return rule
}

func takesFreeText(option string) bool {
	return option == "--comment" || option == "--string" || strings.HasSuffix(option, "log-prefix")
}

// keyOf gives the name under which Salt reports an option.
func keyOf(option string) string {
	for _, names := range [][2]string{
		{"-c", "set-counters"}, {"-d", "destination"}, {"-f", "fragment"}, {"-g", "goto"}, {"-i", "in-interface"},
		{"-j", "jump"}, {"-m", "match"}, {"-o", "out-interface"}, {"-p", "protocol"}, {"-s", "source"},
		{"--sport", "source_port"}, {"--source-port", "source_port"}, {"--sports", "source-ports"},
		{"--dport", "destination_port"}, {"--destination-port", "destination_port"}, {"--dports", "destination-ports"},
		{"--src-cc", "source-country"}, {"--dst-cc", "destination-country"},
	} {
		if option == names[0] {
			return names[1]
		}
	}
	return strings.TrimLeft(option, "-")
}
