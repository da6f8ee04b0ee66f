package jinja

import (
	"context"

	"pinch/internal/jinja/syntax"
	"pinch/internal/py"
	"pinch/internal/value"
)

// blockCode is one template's version of a block.
type blockCode struct {
	*syntax.Block
	template *Template
}

func (in *instance) addBlocks(t *Template) {
	for name, block := range t.tree.Blocks {
		if in.blocks == nil {
			in.blocks = map[string][]blockCode{}
		}
		in.blocks[name] = append(in.blocks[name], blockCode{block, t})
	}
}

func (f *frame) extends(s *syntax.Extends, out *output) error {
	if f.parent != nil {
		return runtimeError("extended multiple times")
	}
	name, err := f.eval(s.Template)
	if err != nil {
		return err
	}
	if f.parent, err = f.loadTemplate(name); err != nil {
		return err
	}
	f.addBlocks(f.parent)
	f.extendsLine, out.muted = s.Line(), true
	return nil
}

func (f *frame) execBlock(s *syntax.Block, out *output) error {
	if out.muted && f.isTop {
		return nil
	}
	if s.Required && len(f.blocks[s.Name]) == 1 {
		return runtimeError("Required block '%s' not found", s.Name)
	}
	in := f.instance
	if s.Scoped {
		in = &instance{run: f.run, given: f.visible(), blocks: f.blocks, escaping: f.escaping}
	}
	text, err := (&blockRef{in, s.Name, 0}).render()
	if err != nil {
		return err
	}
	return out.write(text)
}

// blockRef is a version of a block as a value: "super", or an attribute of "self".
type blockRef struct {
	in      *instance
	name    string
	version int
}

func (*blockRef) TypeName() string { return "BlockReference" }

func (b *blockRef) render() (string, error) {
	code := b.in.blocks[b.name][b.version]
	f := (&activation{instance: b.in, template: code.template, block: b}).newFrame(&code.Body.Scope, nil)
	var out output
	err := f.descend(func() error { return f.exec(code.Body.Stmts, &out) })
	return out.String(), err
}

func (b *blockRef) Call(_ context.Context, args py.Args) (value.Value, error) {
	if err := args.Unpack(b.name); err != nil {
		return nil, err
	}
	text, err := b.render()
	return markupIf(b.in.escaping, text), err
}

func (b *blockRef) super() value.Value {
	if b.version+1 == len(b.in.blocks[b.name]) {
		return b.in.undefined("there is no parent block called '" + b.name + "'.")
	}
	return &blockRef{b.in, b.name, b.version + 1}
}

func (b *blockRef) Attr(name string) value.Value {
	if name == "super" {
		return b.super()
	}
	return nil
}

// templateRef is "self". Its items are the blocks.
type templateRef struct{ in *instance }

func (templateRef) TypeName() string { return "TemplateReference" }

func (t templateRef) Item(key value.Value) value.Value {
	if name, _ := py.AsStr(key); len(t.in.blocks[name]) > 0 {
		return &blockRef{t.in, name, 0}
	}
	return nil
}
