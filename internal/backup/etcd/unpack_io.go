package etcd

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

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

// unwrapXZ runs the xz program, as Go's library has no reader for the format.
func (u *unpacker) unwrapXZ(in io.Reader, each func(io.Reader, string) error) error {
	packed, _, err := u.spool(in)
	if err != nil {
		return err
	}
	defer store.Release(packed)
	ctx, cancel := context.WithCancel(u.ctx)
	defer cancel()
	var complaint bytes.Buffer
	xz := exec.CommandContext(ctx, "xz", "--decompress", "--stdout")
	xz.Stdin, xz.Stderr, xz.Env = packed, &complaint, []string{"LC_ALL=C"}
	inner, err := xz.StdoutPipe()
	if err == nil {
		err = xz.Start()
	}
	if err != nil {
		return u.giveUp(fmt.Errorf("a file that is compressed with xz needs the xz program: %w", err))
	}
	if err = each(inner, ""); err != nil || u.image == nil {
		cancel()
	}
	ended := xz.Wait()
	switch {
	case ctx.Err() == nil && !xz.ProcessState.Exited() || exhausted(complaint.String()) != "":
		return u.giveUp(fmt.Errorf("xz could not finish: %w", ended))
	case err != nil:
		return err
	case xz.ProcessState.Exited() && complaint.Len() > 0:
		return ended
	}
	return nil
}

// unwrapZip needs a file, as a zip's index is at its end.
func (u *unpacker) unwrapZip(in io.Reader, each func(io.Reader, string) error) error {
	file, size, err := u.spool(in)
	if err != nil {
		return err
	}
	defer store.Release(file)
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

// spool returns a temporary copy, to be read from its start.
func (u *unpacker) spool(in io.Reader) (*os.File, int64, error) {
	file, err := os.CreateTemp(u.dir, "packed")
	if err != nil {
		return nil, 0, u.giveUp(err)
	}
	size, err := io.Copy(&watched{u: u, to: file}, in)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		store.Release(file)
	}
	return file, size, err
}
