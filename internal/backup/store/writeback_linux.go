package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk work while more is still coming. Otherwise the final sync writes it all at once, and
// holds up an etcd on the same disk. It is only a hint: an error shows at that sync.
func startWriteback(file *os.File, from, to int64) {
	_ = unix.SyncFileRange(int(file.Fd()), from, to-from, unix.SYNC_FILE_RANGE_WRITE)
}
