package replica

import (
	"fmt"
	"strconv"
	"strings"
)

// lsn is a place in PostgreSQL's write-ahead log, or 0 for none.
type lsn uint64

func (l *lsn) UnmarshalText(text []byte) error {
	high, low, _ := strings.Cut(string(text), "/")
	upper, badUpper := strconv.ParseUint(high, 16, 32)
	lower, badLower := strconv.ParseUint(low, 16, 32)
	if badUpper != nil || badLower != nil {
		return fmt.Errorf("%.20q is not a WAL location", text)
	}
	*l = lsn(upper<<32 | lower)
	return nil
}

func (l lsn) String() string {
	if l == 0 {
		return ""
	}
	return fmt.Sprintf("%X/%X", uint64(l>>32), uint32(l))
}

// segment is a file in pg_wal.
type segment struct {
	timeline uint32
	start    lsn
}

func parseSegment(name string, size lsn) (segment, bool) {
	var timeline, high, low uint32
	_, err := fmt.Sscanf(name, "%08X%08X%08X", &timeline, &high, &low)
	return segment{timeline, lsn(high)<<32 + lsn(low)*size}, err == nil && len(name) == 24
}

// oldestWAL returns where the unbroken run of segments that ends at a location begins. Files beyond it are old
// ones, renamed for reuse.
func oldestWAL(segments []segment, end, size lsn) lsn {
	present := map[lsn]bool{}
	for _, s := range segments {
		present[s.start] = true
	}
	oldest := end - end%size
	for oldest >= size && present[oldest-size] {
		oldest -= size
	}
	return oldest
}

// history tells where each earlier timeline ended, as a timeline's history file has it.
type history map[uint32]lsn

func parseHistory(text string) (history, error) {
	forks := history{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		timeline, err := strconv.ParseUint(fields[0], 10, 32)
		var end lsn
		if err != nil || len(fields) < 2 || end.UnmarshalText([]byte(fields[1])) != nil {
			return nil, fmt.Errorf("timeline history: %.40q is not a timeline and a location", line)
		}
		forks[uint32(timeline)] = end
	}
	return forks, nil
}
