// Package redact decides which free text may be shown: variables, arguments, annotations and settings. It names
// what may, so a secret under an innocent name is hidden too, unless it reads like an ordinary word or number.
package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Hidden stands in for a value that may be secret.
const Hidden = "(hidden)"

const longest = 200

var (
	secretWord = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|bearer|private|apikey|accesskey`)
	// doubtfulWord is also part of harmless names, such as key_buffer_size.
	doubtfulWord = regexp.MustCompile(`(?i)key|auth|dsn|salt|seed|cookie|session|signature|licen[cs]e|(?:^|[^a-z])(?:pw|pin|sk|psk|otp|code)(?:$|[^a-z])`)
	amountName   = regexp.MustCompile(`(?i)size|bytes|max|min|limit|time|seconds|count|length|capacity`)
	amount       = regexp.MustCompile(`^\d+(?:\.\d+)?[A-Za-z]{0,2}$`)
	// A piece is a word, a small number with its unit, or a short name such as k8s, v2 or utf8mb4.
	word      = regexp.MustCompile(`^(?:[A-Za-z][a-z]{0,13}|[A-Z]{1,11}|[A-Z][a-z]{1,9}[A-Z][a-z]{2,9})$`)
	shortName = regexp.MustCompile(`^(?:\d{1,5}(?:[A-Za-z]{1,2}\d{0,2}[a-z]?)?|[a-z]{1,4}\d{1,2}(?:[a-z]{1,2}\d?)?)$`)
	flag      = regexp.MustCompile(`^--?[a-z][a-z0-9._-]*$`)
	// mysql, redis-cli, curl and others take a login in a short option, with or without a space.
	loginFlag = regexp.MustCompile(`^-[paPuwk](?:[^=]*)$`)
)

// SecretName reports whether all that is under a key may be secret, whatever it looks like.
func SecretName(name string) bool { return secretWord.MatchString(name) }

// Value returns text that stands under a name, or Hidden.
func Value(name, text string) string {
	switch {
	case text == "" || text == "true" || text == "false":
	case SecretName(name) || len(text) > longest:
		return Hidden
	case amountName.MatchString(name) && amount.MatchString(text):
	case doubtfulWord.MatchString(name) || secretWord.MatchString(text) || isPhrase(text):
		return Hidden
	case !strings.ContainsAny(text, " \t\r\n="):
		if !isPlain(text) {
			return Hidden
		}
	default:
		if words := strings.Fields(text); !slices.Equal(Arguments(words), words) {
			return Hidden
		}
	}
	return text
}

// Arguments returns a command line in which each word is judged under the option that it follows.
func Arguments(words []string) []string {
	shown, option := slices.Clone(words), ""
	for i, w := range words {
		name, value, assigns := strings.Cut(w, "=")
		switch {
		case loginFlag.MatchString(option) || loginFlag.MatchString(w) && len(w) > 2:
			shown[i] = Hidden
		case assigns && (flag.MatchString(name) || isPlain(name)):
			shown[i] = name + "=" + Value(name, value)
		case assigns:
			shown[i] = Hidden
		case !flag.MatchString(w) || SecretName(option) && !strings.HasPrefix(w, "--"):
			shown[i] = Value(option, w)
		}
		// A bare word can be an option too, as in "config set requirepass VALUE".
		if option = ""; !assigns && (flag.MatchString(w) && (len(w) == 2 || !loginFlag.MatchString(w)) || SecretName(w) || doubtfulWord.MatchString(w)) {
			option = w
		}
	}
	return shown
}

func pieces(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(`-_./:,+%*"' `, r) })
}

func isPlain(text string) bool {
	return !slices.ContainsFunc(pieces(text), func(p string) bool { return !word.MatchString(p) && !shortName.MatchString(p) })
}

// isPhrase reports whether text is a few words in a row, as a passphrase is and a host or a path is not.
func isPhrase(text string) bool {
	const fewestPieces = 3
	return !strings.ContainsAny(text, "./=*") && !strings.HasPrefix(text, "-") && len(pieces(text)) >= fewestPieces && len(text) > len("us-east-1b")+2
}
