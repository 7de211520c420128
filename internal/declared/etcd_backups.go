package declared

import "time"

// EtcdBackups is how long ago etcd may last have been saved, and restored. 0 stands for the default.
type EtcdBackups struct {
	MaxAge, MaxUnverifiedAge time.Duration
}
