package slsutilmod

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"pinch/internal/jinja"
	"pinch/internal/module"
	"pinch/internal/value"
)

// The default wording is Salt's, so that managed files do not change with the minion.
const (
	defaultTitle = "THIS FILE IS MANAGED BY SALT - DO NOT EDIT"
	defaultText  = "The contents of this file are managed by Salt. Any changes to this file may be overwritten automatically and without warning."
	maxWidth     = 10000
)

type bannerArgs struct {
	Width       int     `salt:"width,default=72"`
	CommentChar string  `salt:"commentchar,default=#"`
	BorderChar  string  `salt:"borderchar,default=#"`
	BlockStart  *string `salt:"blockstart,default=None"`
	BlockEnd    *string `salt:"blockend,default=None"`
	Title       *string `salt:"title,default=None"`
	Text        *string `salt:"text,default=None"`
	Newline     bool    `salt:"newline,default=False"`
}

// banner returns a framed comment which says that a file is managed.
func banner(_ context.Context, _ *module.Env, a bannerArgs) (value.Value, error) {
	left, right := strings.TrimRight(a.CommentChar, " \t"), strings.TrimSpace(a.CommentChar)
	room := a.Width - width(left) - width(right) - 2
	if room <= 0 {
		return nil, module.Errorf("Width is too small to render banner")
	} else if a.Width > maxWidth {
		return nil, module.Invalidf("The width exceeds the limit of %d", maxWidth)
	}
	borderChar := []rune(a.BorderChar)
	border := a.CommentChar + strings.Repeat(string(borderChar[:min(len(borderChar), 1)]), room+2) + right
	spacer := a.CommentChar + spaces(a.Width-2*width(a.CommentChar)) + a.CommentChar
	framed := func(text *string, fallback string, centred bool) (lines []string) {
		if text == nil {
			text = &fallback
		}
		for _, line := range wrap(*text, room) {
			spare, before := room-width(line), 0
			if centred {
				before = spare/2 + spare&room&1 // as str.center rounds
			}
			lines = append(lines, left+" "+spaces(before)+line+spaces(spare-before)+" "+right)
		}
		return lines
	}
	lines := slices.Concat(
		optional(a.BlockStart), []string{border, spacer}, framed(a.Title, defaultTitle, true), []string{spacer},
		framed(a.Text, defaultText, false), []string{border}, optional(a.BlockEnd),
	)
	if a.Newline {
		lines = append(lines, "")
	}
	if runtime.GOOS == "windows" {
		return value.Str(strings.Join(lines, "\r\n")), nil
	}
	return value.Str(strings.Join(lines, "\n")), nil
}

func wrap(text string, room int) []string {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return jinja.Wrap(text, room)
}

func width(text string) int   { return utf8.RuneCountInString(text) }
func spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }

func optional(line *string) []string {
	if line == nil {
		return nil
	}
	return []string{*line}
}
