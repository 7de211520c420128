package store

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	notePrefix = "squall-upload-"
	// idleUpload is far longer than a living upload goes without a new part.
	idleUpload = time.Hour
)

// uploadNote is kept on this machine for as long as an upload runs. The server cannot tell a dead upload from a slow
// one, but a note that no process holds does.
type uploadNote struct {
	Version                 int
	Server, Store, File, ID string
}

// noteUpload returns nil if there is no temporary directory to write to. Such an upload is swept by its age.
func (b *bucket) noteUpload(file, id string) *os.File {
	note, err := Claim(os.TempDir(), notePrefix)
	if err != nil {
		return nil
	}
	_ = json.NewEncoder(note).Encode(uploadNote{1, b.client.EndpointURL().Host, b.Where(""), file, id}) // likewise
	return note
}

func (b *bucket) abort(ctx context.Context, file, id string) error {
	err := b.client.AbortMultipartUpload(ctx, b.name, b.prefix+file, id)
	if minio.ToErrorResponse(err).Code == minio.NoSuchUpload {
		return nil
	}
	return b.failed("remove the unfinished upload of", file, err)
}

func (b *bucket) Sweep(ctx context.Context, ours func(string) bool) (swept int, err error) {
	for path := range Abandoned(os.TempDir(), notePrefix) {
		var note uploadNote
		text, _ := os.ReadFile(path)
		if json.Unmarshal(text, &note) != nil || note.Version != 1 || note.Server != b.client.EndpointURL().Host || note.Store != b.Where("") {
			continue
		}
		if err := b.abort(ctx, note.File, note.ID); err != nil {
			return swept, err
		}
		_ = os.Remove(path) // another run may have been faster
		swept++
	}
	idle, err := b.sweepIdle(ctx, ours, time.Now().Add(-idleUpload))
	return swept + idle, err
}

// sweepIdle ends the uploads that have had no part since a moment.
func (b *bucket) sweepIdle(ctx context.Context, ours func(string) bool, since time.Time) (swept int, err error) {
	for page := (minio.ListMultipartUploadsResult{IsTruncated: true}); page.IsTruncated; {
		// MinIO takes a prefix for a whole key, so the whole bucket is listed.
		if page, err = b.client.ListMultipartUploads(ctx, b.name, "", page.NextKeyMarker, page.NextUploadIDMarker, "", 1000); err != nil {
			if minio.ToErrorResponse(err).Code == minio.AccessDenied {
				return swept, nil // keys that may only write are a good choice for a backup job
			}
			return swept, b.failed("list the unfinished uploads in", "", err)
		}
		for _, upload := range page.Uploads {
			name, below := strings.CutPrefix(upload.Key, b.prefix)
			if !below || !ours(name) || upload.Initiated.After(since) || b.activeSince(ctx, upload, since) {
				continue
			}
			if err := b.abort(ctx, name, upload.UploadID); err != nil {
				return swept, err
			}
			swept++
		}
	}
	return swept, nil
}

// activeSince says yes when in doubt.
func (b *bucket) activeSince(ctx context.Context, upload minio.ObjectMultipartInfo, since time.Time) bool {
	listed, err := b.client.ListObjectParts(ctx, b.name, upload.Key, upload.UploadID, 0, 1000)
	for _, part := range listed.ObjectParts {
		if part.LastModified.After(since) {
			return true
		}
	}
	return err != nil || listed.IsTruncated
}
