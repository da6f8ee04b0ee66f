package jinja

import (
	"context"
	"math/rand/v2"
	"strings"

	"pinch/internal/py"
	"pinch/internal/value"
)

// fillerWords are from the printers' traditional filler text.
const fillerWords = `lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore et
dolore magna aliqua enim ad minim veniam quis nostrud exercitation ullamco laboris nisi aliquip ex ea commodo consequat`

func loremIpsum(_ context.Context, args py.Args) (value.Value, error) {
	count, asHTML, least, most := 5, true, 20, 100
	if err := args.Unpack("lipsum", "n?", &count, "html?", &asHTML, "min?", &least, "max?", &most); err != nil {
		return nil, err
	} else if least < 0 || least >= most {
		return nil, py.ValueError("lipsum() needs 0 <= min < max")
	} else if count > py.MaxItems/most {
		return nil, py.LimitError("the filler text", py.MaxItems, "words")
	}
	words := strings.Fields(fillerWords)
	var paragraphs []string
	for range count {
		paragraphs = append(paragraphs, fillerParagraph(words, least+rand.IntN(most-least)))
	}
	if asHTML && count > 0 {
		return Markup("<p>" + strings.Join(paragraphs, "</p>\n<p>") + "</p>"), nil
	}
	return value.Str(strings.Join(paragraphs, "\n\n")), nil
}

func fillerParagraph(words []string, length int) string {
	const sentenceLength = 12
	picked := make([]string, length)
	for i := range picked {
		word := words[rand.IntN(len(words))]
		if i%sentenceLength == 0 {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		if (i+1)%sentenceLength == 0 || i == length-1 {
			word += "."
		}
		picked[i] = word
	}
	return strings.Join(picked, " ")
}
