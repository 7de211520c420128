package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// span is for how long something takes, or lasts.
func span(d time.Duration) string {
	tenths := func(n float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") }
	switch {
	case d < 10*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return tenths(d.Hours()) + " h"
	}
	return tenths(d.Hours()/24) + " days"
}

// roughly words a duration of hours or days. It rounds down, as people do with ages.
func roughly(d time.Duration) string {
	switch {
	case d < 2*time.Hour:
		return counted(int(max(d, 0).Minutes()), "minute")
	case d < 72*time.Hour && (d < 48*time.Hour || d%(24*time.Hour) != 0):
		return counted(int(d.Hours()), "hour")
	}
	return counted(int(d.Hours()/24), "day")
}

func latency(seconds float64) string {
	return choose(seconds < 1, fmt.Sprintf("%.0f ms", seconds*1000), fmt.Sprintf("%.1f s", seconds))
}

func byteSize(bytes float64) string {
	switch {
	case bytes < 10<<20:
		return fmt.Sprintf("%.0f KiB", math.Ceil(bytes/(1<<10)))
	case bytes < 1<<30:
		return fmt.Sprintf("%.0f MiB", bytes/(1<<20))
	}
	return fmt.Sprintf("%.2f GiB", bytes/(1<<30))
}

// counted returns "1 node" or "2 nodes".
func counted[N ~int | ~int32](n N, noun string) string {
	return strconv.Itoa(int(n)) + " " + choose(n == 1, noun, noun+"s")
}
