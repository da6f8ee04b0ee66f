package check

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"pinch/internal/config"
)

// remarkForm takes apart what the config package says of a setting.
var remarkForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:The setting |(.+?)(?:, line (\d+))?: )'([^']+)' (.*)$`)
})

// Settings reports those that Pinch would refuse or ignore.
func (r *Report) Settings(cfg *config.Config) {
	warnings, refused := cfg.Check()
	r.BadConfig(refused)
	for _, warning := range warnings {
		r.addRemark(Differs, warning)
	}
}

// BadConfig reports each reason in err why Pinch would not start.
func (r *Report) BadConfig(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			r.BadConfig(each)
		}
	} else if err != nil {
		r.addRemark(Unsupported, err.Error())
	}
}

func (r *Report) addRemark(status Status, remark string) {
	parts := remarkForm().FindStringSubmatch(remark)
	if parts == nil {
		r.add(Place{}, status, "setting", "in the config", firstLine(remark))
		return
	}
	line, _ := strconv.Atoi(parts[2])
	r.add(Place{parts[1], line}, status, "setting", parts[3], parts[4])
}

// firstLine leaves out an error's excerpt, which may hold a secret.
func firstLine(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	return first
}
