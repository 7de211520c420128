package report

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Printable writes control characters as escapes, so that a name from the input cannot drive the terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	unsafe := func(r rune) bool { return !unicode.IsGraphic(r) }
	if text = strings.ToValidUTF8(text, "\uFFFD"); !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unsafe(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

var shellSafe = regexp.MustCompile(`^[\w./=:@+-]+$`)

func shellWord(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// ShellWord returns one word for a POSIX shell, on one line.
func ShellWord(word string) string { return shellWord(Printable(word)) }
