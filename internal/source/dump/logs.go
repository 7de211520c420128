package dump

import "bytes"

// logFilter recognises what `kubectl cluster-info dump` prints between its lists, in JSON and YAML alike.
type logFilter struct{ inLogs bool }

// drops must see every line in turn.
func (f *logFilter) drops(line []byte) bool {
	switch {
	case f.inLogs:
		// A log need not end in a newline, so the marker can follow other text.
		f.inLogs = !bytes.Contains(line, []byte("==== END logs for "))
	case bytes.HasPrefix(line, []byte("==== START logs for ")):
		f.inLogs = true
	default:
		return bytes.HasPrefix(line, []byte("Cluster info dumped to "))
	}
	return true
}
