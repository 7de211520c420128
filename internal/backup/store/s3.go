package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// patience bounds one request, or one read of a download, so that a silent store cannot hold a job for ever.
const patience = 10 * time.Minute

// bucket is a store on an S3-compatible server.
type bucket struct {
	client *minio.Core
	// prefix is "" or ends in a slash.
	name, prefix string
}

func newBucket(location string, options S3Options) (*bucket, error) {
	rest, ok := strings.CutPrefix(location, "s3://")
	name, prefix, _ := strings.Cut(rest, "/")
	if !ok || s3utils.CheckValidBucketName(name) != nil || strings.Contains(name, ":") {
		// It is not quoted, as it may hold a password.
		return nil, errors.New("the only URL that names a store is s3://BUCKET/PREFIX, with a valid bucket name\nthe server goes in --s3-endpoint, and the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if prefix = strings.Trim(prefix, "/"); prefix != "" {
		prefix += "/"
	}
	client, err := connect(options)
	return &bucket{client, name, prefix}, err
}

// asFile takes the last part of the prefix for the name of a file.
func (b *bucket) asFile() Place {
	prefix, name := path.Split(strings.TrimSuffix(b.prefix, "/"))
	return Place{&bucket{b.client, b.name, prefix}, name}
}

func (b *bucket) Where(name string) string { return "s3://" + b.name + "/" + b.prefix + name }

// Lock does nothing, as not every S3-compatible server has conditional writes.
func (b *bucket) Lock() (unlock func()) { return func() {} }

func (b *bucket) List(ctx context.Context) (files []File, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix}) {
		if object.Err != nil {
			return nil, b.failed("list", "", object.Err)
		}
		if name := strings.TrimPrefix(object.Key, b.prefix); name != "" && !strings.Contains(name, "/") {
			files = append(files, File{name, object.Size, object.LastModified})
		}
	}
	return files, ctx.Err()
}

func (b *bucket) Stat(ctx context.Context, name string) (File, error) {
	info, err := b.client.StatObject(ctx, b.name, b.prefix+name, minio.StatObjectOptions{})
	return File{name, info.Size, info.LastModified}, b.failed("read", name, err)
}

func (b *bucket) Remove(ctx context.Context, name string) error {
	return b.failed("remove", name, b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{}))
}

func (b *bucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	body, _, _, err := b.client.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if err != nil {
		cancel()
		return nil, b.failed("read", name, err)
	}
	return &download{b, name, body, cancel}, nil
}

type download struct {
	bucket *bucket
	name   string
	body   io.ReadCloser
	cancel context.CancelFunc
}

func (d *download) Read(p []byte) (int, error) {
	defer time.AfterFunc(patience, d.cancel).Stop()
	n, err := d.body.Read(p)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, d.bucket.failed("read", d.name, err)
}

func (d *download) Close() error {
	defer d.cancel()
	return d.body.Close()
}

// failed says what the server refused, and what to look at.
func (b *bucket) failed(doing, name string, err error) error {
	if err == nil {
		return nil
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	response, _ := errors.AsType[minio.ErrorResponse](err)
	switch response.Code {
	case "":
	case minio.NoSuchKey:
		err = fs.ErrNotExist
	case minio.NoSuchBucket:
		err = fmt.Errorf("there is no bucket %q", b.name)
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId", "ExpiredToken":
		// The server's own text may repeat the key or the token.
		err = fmt.Errorf("the credentials were refused (%s); check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN", response.Code)
	case minio.AccessDenied:
		err = fmt.Errorf("%w (%s); check the credentials and the bucket's policy", fs.ErrPermission, response.Code)
	default:
		err = fmt.Errorf("%.300s (%.60s)", response.Message, response.Code)
	}
	return fmt.Errorf("%s %s at %s: %w", doing, b.Where(name), b.client.EndpointURL().Host, err)
}
