package etcd

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/squall-k8s/squall/internal/backup/record"
)

// Packing is a compression or an archive.
type Packing string

// The packings. Each is also the name of its program, but for Zip.
const (
	Gzip  Packing = "gzip"
	Zstd  Packing = "zstd"
	Bzip2 Packing = "bzip2"
	XZ    Packing = "xz"
	Zip   Packing = "zip"
	Tar   Packing = "tar"
)

// Layer is one packing around a snapshot. Entry is the name of what an archive holds it in.
type Layer struct {
	Packing Packing
	Entry   string
}

const maxLayers = 4

var errEncrypted = errors.New("the file is encrypted; decrypt it, and verify the result")

func packingOf(header []byte) Packing {
	has := func(offset int, magic string) bool {
		return len(header) >= offset && bytes.HasPrefix(header[offset:], []byte(magic))
	}
	switch {
	case isDatabase(header):
	case has(0, "\x1f\x8b"):
		return Gzip
	case has(0, "\x28\xb5\x2f\xfd"), has(0, "\x50\x2a\x4d\x18"): // pzstd begins with a frame to skip
		return Zstd
	case has(0, "BZh"):
		return Bzip2
	case has(0, "\xfd7zXZ\x00"):
		return XZ
	case has(0, "PK\x03\x04"):
		return Zip
	case has(257, "ustar"):
		return Tar
	}
	return ""
}

func encrypted(header []byte) bool {
	return slices.ContainsFunc([]string{"age-encryption.org/", "-----BEGIN AGE ENCRYPTED", "-----BEGIN PGP MESSAGE", "Salted__"},
		func(magic string) bool { return bytes.HasPrefix(header, []byte(magic)) })
}

// unpacker finds the snapshot in a stored file, by content and not by name, and writes it out.
type unpacker struct {
	ctx   context.Context
	dir   string
	out   io.Writer
	limit int64

	// image is nil until the snapshot is found.
	image  *image
	layers []Layer
	// read counts the bytes at each depth of packing, so that many entries of an archive share one limit.
	read [maxLayers + 1]int64
	// trouble is the first error that is not the file's fault. A decompressor would pass it off as its own.
	trouble error
}

// run returns a *Damage if the fault is the file's.
func (u *unpacker) run(stored io.Reader) error {
	err := u.open(&watched{u: u, from: stored}, nil)
	switch {
	case u.trouble != nil:
		return u.trouble
	case err != nil:
		return err
	case u.image == nil && u.read[0] == 0:
		return &Damage{Kind: record.Empty}
	case u.image == nil:
		return &Damage{Kind: record.NotSnapshot}
	}
	return nil
}

func (u *unpacker) giveUp(err error) error {
	if u.trouble == nil {
		u.trouble = err
	}
	return err
}

func (u *unpacker) tooLarge() error {
	return u.giveUp(fmt.Errorf("unpacked, it is larger than the limit of %d MiB; --max-size raises that", u.limit>>20))
}

// open ignores what is neither a snapshot nor a packing.
func (u *unpacker) open(from io.Reader, around []Layer) error {
	in := bufio.NewReaderSize(from, 256<<10)
	header, err := in.Peek(sectorBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch packing := packingOf(header); {
	case isDatabase(header) && u.image != nil:
		return u.giveUp(errors.New("it holds more than one snapshot; unpack it, and verify the directory"))
	case isDatabase(header) && databaseBytes(header)+sha256.Size > u.limit:
		return u.tooLarge()
	case isDatabase(header):
		u.image, u.layers = newImage(), around
		_, err := in.WriteTo(io.MultiWriter(&watched{u: u, to: u.out}, u.image))
		return err
	case encrypted(header) && len(around) == 0:
		return u.giveUp(errEncrypted)
	case packing == "":
		return nil
	case len(around) == maxLayers:
		return u.giveUp(fmt.Errorf("it is packed more than %d times over", maxLayers))
	default:
		err := u.unwrap(packing, in, func(inner io.Reader, entry string) error {
			bounded := &watched{u: u, from: inner, depth: len(around) + 1}
			err := u.open(bounded, append(slices.Clip(around), Layer{packing, entry}))
			if err == nil && u.image != nil {
				_, err = io.Copy(io.Discard, bounded) // a checksum comes last
			}
			return err
		})
		if _, inner := errors.AsType[*Damage](err); err != nil && !inner {
			return &Damage{Kind: record.BadArchive, Packing: packing}
		}
		return err
	}
}

// unwrap calls each for every stream that a packing holds.
func (u *unpacker) unwrap(packing Packing, in io.Reader, each func(inner io.Reader, entry string) error) error {
	switch packing {
	case Gzip:
		inner, err := gzip.NewReader(in)
		if err != nil {
			return err
		}
		return each(inner, "")
	case Zstd:
		inner, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2<<30))
		if err != nil {
			return err
		}
		defer inner.Close()
		return each(inner, "")
	case Bzip2:
		return each(bzip2.NewReader(in), "")
	case XZ:
		inner, err := xz.NewReader(in)
		if err != nil {
			return err
		}
		return each(inner, "")
	case Zip:
		return u.unwrapZip(in, each)
	}
	for archive := tar.NewReader(in); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = each(archive, entry.Name)
		}
		if err != nil {
			return err
		}
	}
}
