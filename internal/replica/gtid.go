package replica

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// GTIDSet is a set of MySQL transactions. Each origin has at least one interval, in order, and no two touch.
type GTIDSet map[origin][]interval

// origin is what numbers transactions: a server, and since MySQL 8.3 a tag.
type origin struct{ uuid, tag string }

// interval includes both ends.
type interval struct{ first, last int64 }

var (
	uuidPattern = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	tagPattern  = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,31}$`)
)

// ParseGTIDSet reads a set as MySQL prints it, such as "UUID:1-5:8:tag:1-2,UUID:7".
func ParseGTIDSet(text string) (GTIDSet, error) {
	set := GTIDSet{}
	for entry := range strings.SplitSeq(strings.ToLower(text), ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		parts := strings.Split(entry, ":")
		from := origin{uuid: strings.TrimSpace(parts[0])}
		if !uuidPattern.MatchString(from.uuid) {
			return nil, fmt.Errorf("GTID set: %.40q is not a UUID", from.uuid)
		}
		for _, part := range parts[1:] {
			if part = strings.TrimSpace(part); tagPattern.MatchString(part) {
				from.tag = part
				continue
			}
			span, ok := parseInterval(part)
			if !ok {
				return nil, fmt.Errorf("GTID set: %.40q is neither an interval nor a tag", part)
			}
			set[from] = append(set[from], span)
		}
	}
	for from, spans := range set {
		set[from] = merged(spans)
	}
	return set, nil
}

func parseInterval(text string) (interval, bool) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, badFirst := strconv.ParseInt(from, 10, 64)
	last, badLast := strconv.ParseInt(to, 10, 64)
	// MySQL's numbers stop short of the largest, so last+1 is safe.
	return interval{first, last}, badFirst == nil && badLast == nil && 1 <= first && first <= last && last < math.MaxInt64
}

// merged reuses its argument.
func merged(spans []interval) []interval {
	slices.SortFunc(spans, func(a, b interval) int { return cmp.Compare(a.first, b.first) })
	kept := spans[:1]
	for _, span := range spans[1:] {
		if previous := &kept[len(kept)-1]; span.first <= previous.last+1 {
			previous.last = max(previous.last, span.last)
		} else {
			kept = append(kept, span)
		}
	}
	return kept
}

// Union returns what is in either set.
func (s GTIDSet) Union(other GTIDSet) GTIDSet {
	union := GTIDSet{}
	maps.Copy(union, s)
	for from, spans := range other {
		union[from] = merged(slices.Concat(s[from], spans))
	}
	return union
}

// Minus returns what is in s and not in other.
func (s GTIDSet) Minus(other GTIDSet) GTIDSet {
	rest := GTIDSet{}
	for from, spans := range s {
		holes := other[from]
		for _, span := range spans {
			for len(holes) > 0 && holes[0].first <= span.last {
				if holes[0].first > span.first {
					rest[from] = append(rest[from], interval{span.first, holes[0].first - 1})
				}
				span.first = max(span.first, holes[0].last+1)
				if holes[0].last > span.last {
					break // it may cover the next span too
				}
				holes = holes[1:]
			}
			if span.first <= span.last {
				rest[from] = append(rest[from], span)
			}
		}
	}
	return rest
}

// Within is MySQL's GTID_SUBSET(s, other).
func (s GTIDSet) Within(other GTIDSet) bool { return len(s.Minus(other)) == 0 }

// from returns what one server wrote, under any tag.
func (s GTIDSet) from(uuid string) GTIDSet {
	own := maps.Clone(s)
	maps.DeleteFunc(own, func(o origin, _ []interval) bool { return o.uuid != uuid })
	return own
}

// String prints the set as MySQL does, but on one line.
func (s GTIDSet) String() string {
	var text strings.Builder
	previous := ""
	for _, from := range slices.SortedFunc(maps.Keys(s), func(a, b origin) int {
		return cmp.Or(cmp.Compare(a.uuid, b.uuid), cmp.Compare(a.tag, b.tag))
	}) {
		if from.uuid != previous {
			text.WriteString("," + from.uuid)
			previous = from.uuid
		}
		if from.tag != "" {
			text.WriteString(":" + from.tag)
		}
		for _, span := range s[from] {
			fmt.Fprintf(&text, ":%d", span.first)
			if span.last > span.first {
				fmt.Fprintf(&text, "-%d", span.last)
			}
		}
	}
	return strings.TrimPrefix(text.String(), ",")
}
