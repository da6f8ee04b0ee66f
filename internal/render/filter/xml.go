package filter

import (
	"strings"

	"pinch/internal/jinja"
	"pinch/internal/py"
	"pinch/internal/value"
)

// formatXML writes a dict of one key as a document. In a dict, scalars are attributes and the rest are children;
// a list repeats its element.
func formatXML(v value.Value) (value.Value, error) {
	root, _ := v.(*value.Dict)
	if root.Len() == 0 {
		return nil, py.Errorf(jinja.ClassRuntime, "Value is not a dict. Cannot render as XML")
	}
	if err := checkTree(v); err != nil {
		return nil, err
	}
	var document string
	for tag, content := range root.Fields() {
		document = xmlElement(tag, content, "")
	}
	return jinja.Markup("<?xml version=\"1.0\" ?>\n" + document), nil
}

func xmlElement(tag string, content value.Value, indent string) string {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace
	var attributes, inner strings.Builder
	switch content := content.(type) {
	case *value.List:
		for _, item := range content.Items {
			inner.WriteString(xmlElement(tag, item, indent))
		}
		return inner.String()
	case *value.Dict:
		for name, item := range content.Fields() {
			switch item.(type) {
			case *value.Dict, *value.List:
				inner.WriteString(xmlElement(name, item, indent+" "))
			default:
				attributes.WriteString(" " + name + `="` + escape(value.String(item)) + `"`)
			}
		}
		if inner.Len() > 0 {
			return indent + "<" + tag + attributes.String() + ">\n" + inner.String() + indent + "</" + tag + ">\n"
		}
	default:
		if text := value.String(content); text != "" {
			return indent + "<" + tag + ">" + escape(text) + "</" + tag + ">\n"
		}
	}
	return indent + "<" + tag + attributes.String() + "/>\n"
}
