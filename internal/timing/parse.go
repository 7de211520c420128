package timing

import (
	"errors"
	"regexp"
	"strconv"
	"time"
)

var leadingDays = regexp.MustCompile(`^(\d{1,4})d`)

// Parse reads a duration from a flag, the config or an annotation: as Go writes one, or with days in front, as in 1d12h.
func Parse(text string) (time.Duration, error) {
	var days time.Duration
	if match := leadingDays.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1]) // it is a few digits
		days, text = time.Duration(count)*24*time.Hour, "0s"+text[len(match[0]):]
	}
	rest, err := time.ParseDuration(text)
	switch {
	case err != nil || rest < 0:
		return 0, errors.New("want a duration such as 40s, 5m, 24h or 7d")
	case rest > Longest-days:
		return 0, errors.New("want a duration of at most ten years")
	}
	return days + rest, nil
}

// ParsePositive is Parse, and refuses 0.
func ParsePositive(text string) (time.Duration, error) {
	d, err := Parse(text)
	if err == nil && d == 0 {
		err = errors.New("want a duration above zero")
	}
	return d, err
}
