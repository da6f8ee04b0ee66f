package jinja

import (
	"context"
	"errors"

	"pinch/internal/py"
	"pinch/internal/value"
)

func filterWordWrap(c call) (value.Value, error)               { return nil, errors.ErrUnsupported }
func filterToJSON(c call) (value.Value, error)                 { return nil, errors.ErrUnsupported }
func filterURLize(c call) (value.Value, error)                 { return nil, errors.ErrUnsupported }
func filterXMLAttr(c call) (value.Value, error)                { return nil, errors.ErrUnsupported }
func filterURLEncode(value.Value) (value.Value, error)         { return nil, errors.ErrUnsupported }
func prettyPrint(value.Value) (value.Value, error)             { return nil, errors.ErrUnsupported }
func loremIpsum(context.Context, py.Args) (value.Value, error) { return nil, errors.ErrUnsupported }
