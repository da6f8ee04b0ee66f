package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pinch/internal/value"
	"pinch/internal/yaml"
)

// node is a line of YAML with those under it: "key: text", "- key: text" or "- text".
type node struct {
	key, text string
	isItem    bool
	line      int
	words     []string
	children  []*node
}

// outline reads lines by their indentation alone, since text with all of a template's branches is rarely valid YAML.
// As one document, which JSON needs, they give nil unless they are valid.
func outline(lines []line, asDocument bool) *node {
	root := &node{line: 1}
	if asDocument {
		var text strings.Builder
		for _, l := range lines {
			text.WriteString(l.text + "\n")
		}
		data, err := yaml.LoadOrdered(text.String())
		if err != nil {
			return nil
		}
		root.fill(data)
		return root
	}
	parents, depths := []*node{root}, []int{-1}
	for _, l := range joinFlows(lines) {
		n, depth := readLine(l)
		if n == nil {
			continue
		}
		under := slices.IndexFunc(depths, func(d int) bool { return d >= depth })
		if under < 0 {
			under = len(depths)
		}
		parents[under-1].children = append(parents[under-1].children, n)
		// What a call prints brings its own indentation, so it closes nothing.
		if n.key != "" || n.isItem || !strings.HasPrefix(n.text, opening) {
			parents, depths = append(parents[:under], n), append(depths[:under], depth)
		}
	}
	return root
}

// readLine counts an item as a little deeper than its dash, which may stand right under its key.
func readLine(l line) (n *node, depth int) {
	text := strings.TrimLeft(l.text, " ")
	depth = 2 * (len(l.text) - len(text))
	if text = withoutComment(text); text == "" || text[0] == '#' || text == "---" {
		return nil, 0
	}
	n = &node{line: l.number, words: l.words}
	if text == "-" || strings.HasPrefix(text, "- ") {
		n.isItem, text, depth = true, strings.TrimSpace(text[1:]), depth+1
	}
	if key, rest, ok := cutKey(text); ok {
		n.key, text = unquoted(key), strings.TrimSpace(rest)
	}
	if strings.HasPrefix(text, "&") {
		_, text, _ = strings.Cut(text, " ")
	}
	if n.key != "" && (text == "~" || text == "null") {
		text = ""
	}
	n.text = unquoted(text)
	if isFlow(text) {
		if data, err := yaml.LoadOrdered(text); err == nil {
			n.text = ""
			n.fillItem(data)
		}
	}
	return n, depth
}

// commentOrQuote passes over quoted keys and values, in which a # starts no comment.
var commentOrQuote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[-:,\[{] ?)(?:"(?:[^"\\]|\\.)*"|'[^']*')|\s#.*`)
})

func withoutComment(text string) string {
	return strings.TrimSpace(commentOrQuote().ReplaceAllStringFunc(strings.TrimLeft(text, " "), func(match string) string {
		return choose(strings.HasPrefix(strings.TrimSpace(match), "#"), "", match)
	}))
}

// joinFlows puts a [list] or {dict} that spans lines on its first, if it is then valid.
func joinFlows(lines []line) []line {
	const longest = 200
	var joined []line
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		text := withoutComment(l.text)
		_, rest, _ := cutKey(strings.TrimPrefix(text, "- "))
		if rest = strings.TrimSpace(rest); isFlow(rest) && openBrackets(rest) > 0 {
			last, more := i, ""
			for last+1 < min(len(lines), i+longest) && openBrackets(rest+more) > 0 {
				last++
				more += " " + withoutComment(lines[last].text)
			}
			if _, err := yaml.LoadOrdered(rest + more); err == nil {
				l.text, i = l.text[:indentOf(l.text)]+text+more, last
			}
		}
		joined = append(joined, l)
	}
	return joined
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

func openBrackets(text string) int {
	return strings.Count(text, "[") + strings.Count(text, "{") - strings.Count(text, "]") - strings.Count(text, "}")
}

func isFlow(text string) bool { return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") }

func cutKey(text string) (key, rest string, ok bool) {
	start := 0
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		start = strings.IndexByte(text[1:], text[0]) + 1
	}
	key, rest, ok = strings.Cut(text[start:]+" ", ": ")
	return strings.TrimSpace(text[:start] + key), rest, ok && !isFlow(text)
}

func unquoted(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

// fill gives n the content of data that has been loaded.
func (n *node) fill(data value.Value) {
	switch data := data.(type) {
	case *value.Dict:
		for key, content := range data.Fields() {
			child := &node{key: key, line: n.line, words: n.words}
			child.fill(content)
			n.children = append(n.children, child)
		}
	case *value.List:
		for _, item := range data.Items {
			child := &node{isItem: true, line: n.line, words: n.words}
			child.fillItem(item)
			n.children = append(n.children, child)
		}
	case value.NoneType:
	default:
		n.text = value.String(data)
	}
}

// fillItem is fill, except that the first key of a dict moves up to a bare dash, as it does in a line.
func (n *node) fillItem(data value.Value) {
	n.fill(data)
	if _, isDict := data.(*value.Dict); isDict && n.isItem && n.key == "" && len(n.children) > 0 {
		first := n.children[0]
		n.key, n.text, n.children = first.key, first.text, append(first.children, n.children[1:]...)
	}
}

// each visits n and all that is under it.
func (n *node) each(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.each(visit)
	}
}

// value returns nil for what a template computes. Of a list or dict it keeps only that it is not empty.
func (n *node) value() value.Value {
	switch {
	case isComputed(n.text):
		return nil
	case len(n.children) > 0:
		return value.ListOf(true)
	case n.text == "":
		return value.None
	}
	return yaml.ParseArg(n.text)
}
