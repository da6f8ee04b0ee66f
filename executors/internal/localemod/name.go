package localemod

import "strings"

// localeName is "language_TERRITORY.codeset@modifier charmap", where all but the language may be missing.
type localeName struct{ language, territory, codeset, modifier, charmap string }

func parseName(text string) (n localeName) {
	text, n.charmap, _ = strings.Cut(text, " ")
	text, n.modifier, _ = strings.Cut(text, "@")
	text, n.codeset, _ = strings.Cut(text, ".")
	n.language, n.territory, _ = strings.Cut(text, "_")
	return n
}

func (n localeName) String() string {
	part := func(mark, text string) string {
		if text == "" {
			return ""
		}
		return mark + text
	}
	return n.language + part("_", n.territory) + part(".", n.codeset) + part("@", n.modifier) + part(" ", n.charmap)
}

// normal is the spelling of `locale -a`.
func (n localeName) normal() string {
	n.territory = strings.ToUpper(n.territory)
	n.codeset = strings.ReplaceAll(strings.ToLower(n.codeset), "-", "")
	n.charmap = ""
	return n.String()
}

// source is the name of the locale's definition.
func (n localeName) source() string {
	return localeName{language: n.language, territory: n.territory}.String()
}
