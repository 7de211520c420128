package declared

import (
	"errors"
	"regexp"
	"strconv"
	"time"
)

// RPO is how old the last copy of the claims that it selects may be.
type RPO struct {
	// Selector has no kind.
	Selector
	Age time.Duration
}

// RPOOf returns a claim's. One that names claims wins over one that names only namespaces, and of equals the last.
func (s *Settings) RPOOf(namespace, name string) (age time.Duration, declared bool) {
	best := -1
	for _, rpo := range s.RPOs {
		rank := 0
		if rpo.Name != "" {
			rank = 2
		} else if rpo.Namespace != "" {
			rank = 1
		}
		if rank >= best && rpo.Selects("", namespace, name) {
			best, age = rank, rpo.Age
		}
	}
	return age, best >= 0
}

var leadingDays = regexp.MustCompile(`^(\d{1,4})d`)

// AgeOf parses a duration that may start with days, such as 7d or 1d12h.
func AgeOf(text string) (time.Duration, error) {
	const day, longest = 24 * time.Hour, 10000
	days := 0
	if match := leadingDays.FindStringSubmatch(text); match != nil {
		days, _ = strconv.Atoi(match[1]) // it is a few digits
		text = "0s" + text[len(match[0]):]
	}
	rest, err := time.ParseDuration(text)
	if err != nil || rest < 0 || rest > longest*day || days == 0 && rest == 0 {
		return 0, errors.New("want a duration above zero, such as 90m, 24h or 7d")
	}
	return time.Duration(days)*day + rest, nil
}
