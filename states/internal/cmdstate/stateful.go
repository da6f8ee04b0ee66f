package cmdstate

import (
	"strings"

	"pinch/internal/host"
	"pinch/internal/json"
	"pinch/internal/module"
	"pinch/internal/value"
)

// reporting says how a command's outcome becomes the state's.
type reporting struct {
	stateful bool
	// testName is what a dry run runs in place of the command. It is "" in a real run.
	testName string
}

// newReporting reads the stateful argument: True, or a list that may hold a test_name.
func newReporting(env *module.Env, stateful value.Value) reporting {
	options, _ := value.Items(stateful)
	r := reporting{stateful: stateful == value.True || len(options) > 0}
	if len(options) > 0 && env.Test {
		first, _ := options[0].(*value.Dict)
		r.testName = first.GetStr("test_name")
	}
	return r
}

// dryRun claims nothing for a stateful command, which alone knows whether it would change anything.
func (r reporting) dryRun(comment string, changes *value.Dict) module.Result {
	if r.stateful {
		return module.Pending("", nil)
	}
	return module.Pending(comment, changes)
}

// result takes the return of cmd.run_all.
func (r reporting) result(comment string, outcome *value.Dict) module.Result {
	result := module.Changed(comment, outcome)
	if r.stateful {
		result = readReport(outcome)
	}
	if outcome.GetBool("retcode") {
		result.Outcome = module.Failure
	}
	if r.testName != "" && result.Outcome == module.Success && result.Changes.Len() > 0 {
		result.Outcome = module.WouldChange
	}
	return result
}

// readReport believes what a stateful command printed.
func readReport(outcome *value.Dict) module.Result {
	stdout := outcome.GetStr("stdout")
	if stdout == "" {
		return module.Unchanged(outcome.GetStr("stderr"))
	}

	var report *value.Dict
	var rest string
	var ok bool
	if data, err := json.Load(stdout); err == nil {
		if report, ok = data.(*value.Dict); !ok {
			return module.Failed("script JSON output must be a JSON object (e.g., {})!")
		}
	} else if report, rest, ok = parseLastLine(stdout); !ok {
		return module.Failed("Failed parsing script output! Stdout must be JSON or a line of name=value pairs.").WithChanges(outcome)
	}

	comment := strings.Join(value.Strings(report.Delete("comment")), "\n")
	switch strings.ToLower(report.GetStr("changed")) {
	case "", "false", "no", "0":
		return module.Unchanged(comment)
	case "true", "yes", "1":
		for key, v := range outcome.Fields() {
			if !report.Has(key) {
				report.Set(key, v)
			}
		}
		report.Set("stdout", rest)
		return module.Changed(comment, report)
	}
	return module.Failedf("Failed parsing boolean value: %s", report.GetStr("changed")).WithChanges(outcome)
}

// parseLastLine returns the name=value pairs that end the output, and what Salt shows of the output besides.
func parseLastLine(stdout string) (pairs *value.Dict, rest string, ok bool) {
	lineBreak := strings.LastIndexByte(strings.TrimRight(stdout, " \t\r\n"), '\n')
	words, err := host.SplitWords(stdout[lineBreak+1:])
	if err != nil {
		return nil, "", false
	}
	pairs = value.NewDict()
	for _, word := range words {
		name, content, ok := strings.Cut(word, "=")
		if !ok {
			return nil, "", false
		}
		pairs.Set(name, content)
	}
	if lineBreak >= 0 {
		return pairs, stdout[:lineBreak], true
	}
	// Of a single line, Salt keeps all but the last character.
	characters := []rune(stdout)
	return pairs, string(characters[:len(characters)-1]), true
}
