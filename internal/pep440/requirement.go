package pep440

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Requirement is what pip is asked to install.
type Requirement struct {
	// Name is normalized. It is "" for a URL or path that does not tell.
	Name    string
	Clauses []Clause
}

// Clause is a condition such as ">=1.2".
type Clause struct{ Operator, Version string }

// Normalize returns the form of a package's name in which names are compared.
func Normalize(name string) string {
	return strings.Join(localParts(strings.ToLower(name)), "-")
}

// ParseRequirement reads a name with extras, versions and markers, or a URL or path.
func ParseRequirement(text string) (Requirement, error) {
	text = strings.TrimSpace(text)
	head := regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(.*)`).FindStringSubmatch(text)
	if head != nil && strings.HasPrefix(head[2], "@") {
		return Requirement{Name: Normalize(head[1])}, nil
	}
	if r, located := parseLocation(text); located {
		return r, nil
	}
	if head == nil {
		return Requirement{}, fmt.Errorf("Invalid requirement: '%s'", text)
	}
	r := Requirement{Name: Normalize(head[1])}
	clauses, _, _ := strings.Cut(head[2], ";")
	clausePattern := regexp.MustCompile(`^\s*(===|[=!~<>]=|[<>])\s*([\w.*+!-]+)\s*$`)
	for clause := range strings.FieldsFuncSeq(strings.Trim(clauses, "() "), func(r rune) bool { return r == ',' }) {
		m := clausePattern.FindStringSubmatch(clause)
		if m == nil {
			return Requirement{}, fmt.Errorf("Invalid requirement: '%s'", text)
		}
		r.Clauses = append(r.Clauses, Clause{m[1], m[2]})
	}
	return r, nil
}

func parseLocation(text string) (r Requirement, located bool) {
	location, _, _ := strings.Cut(text, ";")
	file, fragment, _ := strings.Cut(location, "#")
	if parts := strings.Split(path.Base(file), "-"); strings.HasSuffix(file, ".whl") && len(parts) >= 5 {
		return Requirement{Normalize(parts[0]), []Clause{{"==", parts[1]}}}, true
	}
	if _, egg, found := strings.Cut(fragment, "egg="); found {
		egg, _, _ = strings.Cut(egg, "&")
		r, _ = ParseRequirement(egg) // a bad name is as good as none
		return r, true
	}
	return r, strings.ContainsAny(file, `/\`) || strings.HasPrefix(file, ".") || strings.HasSuffix(file, ".zip") || strings.Contains(file, ".tar")
}

// Allows reports whether a version meets every clause. A pre-release may.
func (r Requirement) Allows(text string) bool {
	return !slices.ContainsFunc(r.Clauses, func(c Clause) bool { return !c.allows(text) })
}

func (c Clause) allows(text string) bool {
	boundText, wildcard := strings.CutSuffix(c.Version, ".*")
	v, valid := parse(text)
	bound, validBound := parse(boundText)
	if c.Operator == "===" || !valid || !validBound {
		return strings.EqualFold(text, c.Version) != (c.Operator == "!=")
	}
	order, sameRelease := v.comparePublic(bound), v.compareRelease(bound) == 0
	switch c.Operator {
	case "==", "!=":
		equal := order == 0 && (bound.local == "" || Compare(text, boundText) == 0)
		if wildcard {
			equal = v.startsLike(bound, len(bound.release))
		}
		return equal == (c.Operator == "==")
	case "~=":
		return order >= 0 && v.startsLike(bound, len(bound.release)-1)
	case "<":
		return order < 0 && (bound.early() || !v.early() || !sameRelease)
	case ">":
		return order > 0 && (bound.post >= 0 || v.post < 0 || !sameRelease)
	case "<=":
		return order <= 0
	}
	return order >= 0
}

func (v version) startsLike(w version, numbers int) bool {
	return v.epoch == w.epoch && slices.Equal(v.padded(numbers), w.padded(numbers))
}

// WheelOptionError returns Salt's refusal of use_wheel or no_use_wheel for a pip that has dropped them, or "".
func WheelOptionError(useWheel, noUseWheel bool, pipVersion string) string {
	if !useWheel && !noUseWheel || Compare(pipVersion, "9.0.3") <= 0 {
		return ""
	}
	option := "use_wheel"
	if !useWheel {
		option = "no_use_wheel"
	}
	return fmt.Sprintf("The '%s' option is only supported in pip between 1.4 and 9.0.3. The version of pip detected was %s.", option, pipVersion)
}
