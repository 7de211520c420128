package object

import (
	"bytes"
	"time"
)

// Moment is a time in Unix seconds. Anything but an RFC 3339 time after 1970 reads as 0, which stands for "never":
// Longhorn and CloudNativePG write that as an empty string, or as the year 1.
type Moment int64

// UnmarshalJSON never fails.
func (m *Moment) UnmarshalJSON(text []byte) error {
	*m = 0
	if t, err := time.Parse(time.RFC3339, string(bytes.Trim(text, `" `))); err == nil {
		*m = MomentOf(t)
	}
	return nil
}

// MarshalJSON writes a time that reads back the same.
func (m Moment) MarshalJSON() ([]byte, error) { return m.Time().MarshalJSON() }

// MomentOf returns 0 for the zero time.
func MomentOf(t time.Time) Moment { return Moment(max(t.Unix(), 0)) }

// Time returns the zero time for 0.
func (m Moment) Time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.Unix(int64(m), 0).UTC()
}
