package declared

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/timing"
)

// An annotation can hold anything, and errors end up in reports. So they repeat only what is shaped like a rule's name.
var ruleShaped = regexp.MustCompile(`^[a-z]+(-[a-z]+){0,4}$`)

// WaiversOf parses the annotation squall/waive of the objects that of selects. Each line is
// "RULE[, RULE...] [until YYYY-MM-DD]: REASON". It returns the waivers of the good lines, and the first bad line's error.
func WaiversOf(annotation string, of Selector) (waivers []Waiver, first error) {
	for i, line := range strings.Split(annotation, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		found, err := waiversOfLine(line, of)
		if err != nil && first == nil {
			first = fmt.Errorf("line %d: %w", i+1, err)
		}
		waivers = append(waivers, found...)
	}
	return waivers, first
}

func waiversOfLine(line string, of Selector) ([]Waiver, error) {
	const longestRule = 40
	head, reason, _ := strings.Cut(line, ":")
	waiver := Waiver{Selector: of, Reason: strings.TrimSpace(reason)}
	rules, day, expires := strings.Cut(strings.Join(strings.Fields(head), " ")+" ", " until ")
	if expires {
		var err error
		if waiver.Expires, err = DateOf(strings.TrimSpace(day)); err != nil {
			return nil, err
		}
	}
	var waivers []Waiver
	for name := range strings.SplitSeq(rules, ",") {
		name = strings.TrimSpace(name)
		if len(name) > longestRule || !ruleShaped.MatchString(name) {
			return nil, errors.New("want RULE[, RULE...] [until YYYY-MM-DD]: REASON")
		}
		if _, ok := finding.Lookup(name); !ok {
			return nil, fmt.Errorf("there is no rule %q", name)
		}
		waiver.Rule = finding.Rule(name)
		waivers = append(waivers, waiver)
	}
	if waiver.Reason == "" {
		return nil, fmt.Errorf("the waiver of %s needs a reason, after a colon", waivers[0].Rule)
	}
	return waivers, nil
}

// DateOf parses a waiver's expiry.
func DateOf(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil || day.IsZero() { // which would read as no expiry
		return time.Time{}, errors.New("want a date as YYYY-MM-DD, such as 2027-06-30")
	}
	return day, nil
}

// RecoveryOf parses the annotation squall/recovery-target. Zero is a target too: no outage at all.
func RecoveryOf(annotation string) (time.Duration, error) {
	return timing.Parse(strings.TrimSpace(annotation))
}
