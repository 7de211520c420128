package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"os"
	"time"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"
)

const (
	// S3 takes 10,000 parts, which at this size is ten times the largest database that etcd advises.
	partBytes = 8 << 20
	// partBuffers bounds the memory: one is being filled, and the others are on their way.
	partBuffers = 4
)

// s3Upload sends parts as they fill. The server shows nothing until it is told that the last has come.
type s3Upload struct {
	*bucket
	ctx    context.Context
	cancel context.CancelCauseFunc
	file   string

	filling []byte
	spare   chan []byte
	// id is "" until the first part is sent, and again once the upload has ended.
	id      string
	note    *os.File
	senders errgroup.Group
	parts   []*minio.CompletePart
}

func (b *bucket) Create(ctx context.Context, name string) (Upload, error) {
	u := &s3Upload{bucket: b, file: name, spare: make(chan []byte, partBuffers)}
	u.ctx, u.cancel = context.WithCancelCause(ctx)
	return u, nil
}

func (u *s3Upload) Write(p []byte) (int, error) {
	if u.filling == nil && len(p) > 64<<10 {
		u.filling = make([]byte, 0, partBytes) // growing it would leave several times as much garbage
	}
	for rest := p; len(rest) > 0; {
		if len(u.filling) == partBytes {
			if err := u.send(); err != nil {
				return 0, u.failed("write", u.file, err)
			}
		}
		n := min(len(rest), partBytes-len(u.filling))
		u.filling, rest = append(u.filling, rest[:n]...), rest[n:]
	}
	return len(p), nil
}

// send starts the part that has been filled on its way, and waits for an empty buffer.
func (u *s3Upload) send() (err error) {
	if u.id == "" {
		if u.id, err = u.client.NewMultipartUpload(u.ctx, u.name, u.prefix+u.file, minio.PutObjectOptions{}); err != nil {
			return err
		}
		u.note = u.noteUpload(u.file, u.id)
	}
	content, part := u.filling, &minio.CompletePart{PartNumber: len(u.parts) + 1}
	u.parts = append(u.parts, part)
	u.senders.Go(func() error {
		ctx, cancel := context.WithTimeout(u.ctx, patience)
		defer cancel()
		sent, err := u.client.PutObjectPart(ctx, u.name, u.prefix+u.file, u.id, part.PartNumber, bytes.NewReader(content), int64(len(content)),
			minio.PutObjectPartOptions{Md5Base64: contentMD5(content), DisableContentSha256: true})
		if err != nil {
			u.cancel(err)
			return err
		}
		part.ETag = sent.ETag
		u.spare <- content[:0]
		return nil
	})
	if len(u.parts) < partBuffers {
		u.filling = make([]byte, 0, partBytes)
		return nil
	}
	select {
	case u.filling = <-u.spare:
	case <-u.ctx.Done():
	}
	return context.Cause(u.ctx)
}

func (u *s3Upload) Commit() error { return u.failed("write", u.file, u.commit()) }

func (u *s3Upload) commit() error {
	if u.id == "" {
		ctx, cancel := context.WithTimeout(u.ctx, patience)
		defer cancel()
		_, err := u.client.PutObject(ctx, u.name, u.prefix+u.file, bytes.NewReader(u.filling), int64(len(u.filling)), contentMD5(u.filling), "",
			minio.PutObjectOptions{DisableContentSha256: true})
		return err
	}
	if err := u.send(); err != nil {
		return err
	}
	if u.senders.Wait() != nil {
		return context.Cause(u.ctx)
	}
	parts := make([]minio.CompletePart, len(u.parts))
	for i, part := range u.parts {
		parts[i] = *part
	}
	ctx, cancel := context.WithTimeout(u.ctx, patience)
	defer cancel()
	_, err := u.client.CompleteMultipartUpload(ctx, u.name, u.prefix+u.file, u.id, parts, minio.PutObjectOptions{})
	if err == nil {
		u.id = ""
	}
	return err
}

func (u *s3Upload) Discard() {
	u.cancel(nil)
	_ = u.senders.Wait() // Write or Commit has told of the error
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), 10*time.Second)
	defer cancel()
	ended := u.id == "" || u.abort(ctx, u.file, u.id) == nil
	if u.note != nil && ended {
		Release(u.note)
	} else if u.note != nil {
		_ = u.note.Close() // for the next sweep
	}
}

// contentMD5 makes the server check what it got. Every S3-compatible server knows this checksum, and a bucket with
// object lock demands one.
func contentMD5(content []byte) string {
	sum := md5.Sum(content)
	return base64.StdEncoding.EncodeToString(sum[:])
}
