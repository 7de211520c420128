package etcd

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/squall-k8s/squall/internal/backup/store"
)

// watched is a reader that is held to the limit, or a writer, whose errors the unpacker is told of.
type watched struct {
	u    *unpacker
	from io.Reader
	to   io.Writer
	// depth counts the packings that from has been taken out of. At 0 it is the store, and an error is no sign of damage.
	depth int
	// err repeats, as bufio.Reader hands an error out only once.
	err error
}

func (w *watched) Read(p []byte) (n int, _ error) {
	if w.err != nil {
		return 0, w.err
	}
	n, w.err = w.from.Read(p)
	switch w.u.read[w.depth] += int64(n); {
	case w.u.ctx.Err() != nil:
		w.err = w.u.giveUp(context.Cause(w.u.ctx))
	case w.u.read[w.depth] > w.u.limit:
		w.err = w.u.tooLarge()
	case w.depth == 0 && w.err != nil && !errors.Is(w.err, io.EOF):
		w.err = w.u.giveUp(w.err)
	}
	return n, w.err
}

func (w *watched) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	if err != nil {
		return n, w.u.giveUp(noRoom(err))
	}
	return n, nil
}

func noRoom(err error) error {
	return fmt.Errorf("%w\nthe trial restore needs room for twice the snapshot; --temp-dir moves it", err)
}

// unwrapZip needs a file, as a zip's index is at its end.
func (u *unpacker) unwrapZip(in io.Reader, each func(io.Reader, string) error) error {
	file, err := os.CreateTemp(u.dir, "zip")
	if err != nil {
		return u.giveUp(err)
	}
	defer store.Release(file)
	size, err := io.Copy(&watched{u: u, to: file}, in)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		inner, err := entry.Open()
		if errors.Is(err, zip.ErrAlgorithm) || entry.Flags&1 != 0 {
			return u.giveUp(errors.New("the zip file is encrypted, or compressed with something other than deflate; unpack it, and verify the result"))
		} else if err == nil {
			err = errors.Join(each(inner, entry.Name), inner.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
