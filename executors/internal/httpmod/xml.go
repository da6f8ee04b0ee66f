package httpmod

import (
	"encoding/xml"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"pinch/internal/textenc"
	"pinch/internal/value"
)

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// loadXML returns a dict for each child of the root. Attributes are dropped, as in Salt.
func loadXML(text string) (value.Value, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// Whatever the declaration says, text that is valid UTF-8 is that, or has been converted to it.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) {
		if textenc.FirstInvalid(text) < 0 {
			return input, nil
		}
		return charmap.ISO8859_1.NewDecoder().Reader(input), nil
	}
	var root element
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	items := value.NewList()
	for _, child := range root.Children {
		items.Append(child.dict())
	}
	return items, nil
}

func (e element) text() value.Value {
	if e.Text == "" {
		return value.None
	}
	return value.Str(e.Text)
}

// dict has Salt's shape, where a name that repeats becomes a list in which only the first leaf is bare text.
func (e element) dict() *value.Dict {
	if len(e.Children) == 0 {
		return value.DictOf(e.XMLName.Local, e.text())
	}
	dict := value.NewDict()
	for _, child := range e.Children {
		name := child.XMLName.Local
		earlier := dict.Get(name)
		switch list, isList := earlier.(*value.List); {
		case isList:
			list.Append(child.dict())
		case dict.Has(name):
			dict.Set(name, value.NewList(earlier, child.dict()))
		case len(child.Children) > 0:
			dict.Set(name, child.dict())
		default:
			dict.Set(name, child.text())
		}
	}
	return dict
}
