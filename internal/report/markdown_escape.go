package report

import (
	"regexp"
	"strings"
)

// Backslashes would not do here: GitHub and GitLab look for mentions, references and addresses after they have
// rendered the Markdown, everywhere but in code.
var (
	inertWord = regexp.MustCompile(`^\(?[\pL\pN]+([-/.'=][\pL\pN]+)*['%]?\)?[,.;:]?$`)
	// linkedWord matches those of the inert shape that become links all the same.
	linkedWord = regexp.MustCompile(`(?i)www\.|\bgh-\d`)
	listMarker = regexp.MustCompile(`^\d+[.)]$`)
)

// clipped makes text printable, and short enough that no one name can fill a comment.
func clipped(text string) string {
	const most = 800
	if text = Printable(text); width(text) > most {
		return string([]rune(text)[:most]) + "..."
	}
	return text
}

// MarkdownCode returns a code span that nothing in text can close.
func MarkdownCode(text string) string {
	text = clipped(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// MarkdownProse returns a sentence that may quote the input, with each word that could be markup set as code.
func MarkdownProse(text string) string {
	words := strings.Fields(clipped(text))
	for i, word := range words {
		switch bare := strings.TrimRight(word, ",.;:"); {
		case bare == "" || i == 0 && listMarker.MatchString(word):
			words[i] = MarkdownCode(word)
		case !inertWord.MatchString(word) || linkedWord.MatchString(word):
			words[i] = MarkdownCode(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}
