package syntax

// Template is a parsed template.
type Template struct{}

// Error is a mistake in a template's syntax.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Parse reads a template.
func Parse(text string, options Options) (*Template, error) { return &Template{}, nil }
