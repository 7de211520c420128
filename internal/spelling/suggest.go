package spelling

import (
	"fmt"
	"strings"
)

// Suggest names the known words that are nearest to one that is not, or else those that there are.
func Suggest(word string, known []string) string {
	const mostListed, fewListed = 16, 5
	switch near := Nearest(word, known); {
	case len(near) > 0 || len(known) == 0:
		return DidYouMean(near)
	case len(known) > mostListed:
		return fmt.Sprintf("there are: %s and %d more", strings.Join(known[:fewListed], ", "), len(known)-fewListed)
	}
	return "there are: " + strings.Join(known, ", ")
}

// DidYouMean returns "" for no words.
func DidYouMean(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return "did you mean " + strings.Join(words, ", ") + "?"
}

// Nearest returns the few known words that word is most likely a slip for, in their order. Any may be KIND/NAME.
func Nearest(word string, known []string) []string {
	const most, longest = 5, 256
	word = strings.ToLower(word[:min(len(word), longest)])
	name := word[strings.IndexByte(word, '/')+1:]
	var near []string
	least := max(2, len(word)/3)
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := Distance(word, lower)
		// The right name without its kind, or a part of it, is nearer than any misspelling.
		if bare := lower[strings.IndexByte(lower, '/')+1:]; bare == name {
			distance = 0
		} else if name != "" && strings.Contains(bare, name) {
			distance = min(distance, 1)
		}
		if distance < least {
			near, least = nil, distance
		}
		if distance == least && len(near) < most {
			near = append(near, candidate)
		}
	}
	return near
}
