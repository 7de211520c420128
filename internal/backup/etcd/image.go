package etcd

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"hash/fnv"
	"math"

	"github.com/squall-k8s/squall/internal/backup/record"
)

const (
	// headerBytes is a bbolt page header and the meta that follows it.
	headerBytes = 80
	boltMagic   = 0xED0CDAED
	// sectorBytes divides every page size, which is how etcd tells that a hash follows the database.
	sectorBytes = 512
)

// Damage is why a file does not restore.
type Damage struct {
	Kind record.Damage
	// Size is that of the unpacked snapshot, and Want what its header says it should be. Either may be 0.
	Size, Want int64
	// Packing is the layer that is broken, for record.BadArchive.
	Packing Packing
}

func (d *Damage) Error() string { return string(d.Kind) }

func isDatabase(header []byte) bool {
	return len(header) >= 20 && binary.LittleEndian.Uint32(header[16:]) == boltMagic
}

// databaseBytes returns the size that a database's first page gives, or 0 if that page is not sound.
func databaseBytes(header []byte) int64 {
	if len(header) < headerBytes || !isDatabase(header) {
		return 0
	}
	sum := fnv.New64a()
	sum.Write(header[16:72])
	pageBytes, pages := uint64(binary.LittleEndian.Uint32(header[24:])), binary.LittleEndian.Uint64(header[56:])
	if sum.Sum64() != binary.LittleEndian.Uint64(header[72:]) || pageBytes == 0 || pages > math.MaxInt64/2/pageBytes {
		return 0
	}
	return int64(pages * pageBytes)
}

// image checks a snapshot as it streams by: a bbolt database, and then its SHA-256.
type image struct {
	size int64
	sum  hash.Hash
	// tail is the last bytes, which are not hashed until more have come.
	header, tail []byte
}

func newImage() *image { return &image{sum: sha256.New()} }

func (i *image) Write(p []byte) (int, error) {
	i.size += int64(len(p))
	i.header = append(i.header, p[:min(len(p), headerBytes-len(i.header))]...)
	body := max(len(p)-sha256.Size, 0)
	i.tail = append(i.tail, p[body:]...)
	older := max(len(i.tail)-sha256.Size, 0)
	i.sum.Write(i.tail[:older])
	i.sum.Write(p[:body])
	i.tail = append(i.tail[:0], i.tail[older:]...)
	return len(p), nil
}

// hash is that of a whole snapshot.
func (i *image) hash() string { return hex.EncodeToString(i.tail) }

// damage returns nil if the snapshot is whole.
func (i *image) damage() *Damage {
	database := databaseBytes(i.header)
	d := &Damage{Size: i.size}
	if database > 0 {
		d.Want = database + sha256.Size
	}
	hashed := i.size%sectorBytes == sha256.Size
	switch {
	case i.size == 0:
		d.Kind = record.Empty
	case !isDatabase(i.header):
		d.Kind = record.NotSnapshot
	case i.size < database || i.size < headerBytes || i.size > database && i.size < d.Want:
		d.Kind = record.Cut
	case hashed && bytes.Equal(i.sum.Sum(nil), i.tail):
		return nil
	case hashed:
		d.Kind = record.HashMismatch
	case i.size%sectorBytes == 0:
		d.Kind = record.NoHash
	default:
		d.Kind = record.ExtraBytes
	}
	return d
}
