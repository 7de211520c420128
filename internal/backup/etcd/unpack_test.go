package etcd

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/zstd"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"
)

func unpack(dir string, stored io.Reader) ([]byte, error) {
	var out bytes.Buffer
	u := &unpacker{ctx: context.Background(), dir: dir, out: &out, limit: 1 << 20}
	if err := u.run(stored); err != nil {
		return nil, err
	} else if damage := u.image.damage(); damage != nil {
		return nil, damage
	}
	return out.Bytes(), nil
}

func TestPackings(t *testing.T) {
	good := sound()
	certificates := entry{"pki/ca.crt", []byte("-----BEGIN CERTIFICATE-----")}
	for name, pack := range map[string]func(*testing.T) []byte{
		"plain": func(*testing.T) []byte { return good },
		"gzip":  func(*testing.T) []byte { return gzipped(good) },
		"zstd":  func(*testing.T) []byte { return must(zstd.NewWriter(nil)).EncodeAll(good, nil) },
		"bzip2": func(t *testing.T) []byte { return packedBy(t, "bzip2", good) },
		"xz":    func(t *testing.T) []byte { return packedBy(t, "xz", good) },
		"zip": func(*testing.T) []byte {
			return zipped(entry{"backup/", nil}, entry{"backup/etcd-snapshot", good}, certificates)
		},
		"tar.gz": func(*testing.T) []byte { return gzipped(tarred(certificates, entry{"../snapshot.db", good})) },
		"with OpenShift's resources": func(*testing.T) []byte {
			return tarred(entry{"static_kuberesources.tar.gz", gzipped(tarred(certificates))}, entry{"snapshot.db.gz", gzipped(good)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			packed, dir := pack(t), t.TempDir()
			if got, err := unpack(dir, bytes.NewReader(packed)); err != nil || !bytes.Equal(got, good) {
				t.Fatalf("got %d bytes, %v", len(got), err)
			}
			for cut := 0; cut < len(packed); cut += len(packed)/23 + 1 {
				// A cut may lose only padding, or what came after the snapshot.
				got, err := unpack(dir, bytes.NewReader(packed[:cut]))
				if _, damaged := errors.AsType[*Damage](err); !damaged && !bytes.Equal(got, good) {
					t.Errorf("cut at %d: %v", cut, err)
				}
				_, err = unpack(dir, io.MultiReader(bytes.NewReader(packed[:cut]), iotest.ErrReader(io.ErrClosedPipe)))
				if !errors.Is(err, io.ErrClosedPipe) && (err != nil || cut < len(packed)-1024) {
					t.Errorf("a download that fails at %d gives %v", cut, err)
				}
			}
		})
	}
}

func TestOnlyTheWholeSnapshotPassesInAnyChunks(t *testing.T) {
	good := sound()
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(good)-1).Draw(t, "at")
		content := [][]byte{good, good[:at], flipped(good, at)}[rapid.IntRange(0, 2).Draw(t, "fault")]
		sizes, image := rapid.SliceOfN(rapid.IntRange(1, 100), 1, 5).Draw(t, "sizes"), newImage()
		for i, rest := 0, content; len(rest) > 0; i++ {
			rest = rest[must(image.Write(rest[:min(len(rest), sizes[i%len(sizes)])])):]
		}
		if damage := image.damage(); (damage == nil) != bytes.Equal(content, good) {
			t.Fatalf("got %v", damage)
		}
	})
}

func FuzzUnpack(f *testing.F) {
	good, dir := sound(), f.TempDir()
	for _, seed := range [][]byte{good[:200], gzipped(good), zipped(entry{"a", good}), gzipped(tarred(entry{"a", good})), must(zstd.NewWriter(nil)).EncodeAll(good, nil)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		if got, err := unpack(dir, bytes.NewReader(stored)); err == nil && !bytes.Equal(got, hashed(unhashed(got))) {
			t.Error("passed with a wrong hash")
		}
	})
}

func FuzzChunkAgreesWithProtobuf(f *testing.F) {
	f.Add(must(proto.Marshal(&pb.SnapshotResponse{Header: &pb.ResponseHeader{Revision: 7}, RemainingBytes: 300, Blob: []byte("blob"), Version: "3.6.0"})))
	f.Fuzz(func(t *testing.T, wire []byte) {
		var want pb.SnapshotResponse
		got := chunk{wire: wire, blob: []byte("stale"), remaining: 1}
		if err := got.parse(); proto.Unmarshal(wire, &want) == nil && (err != nil || got.remaining != want.RemainingBytes || !bytes.Equal(got.blob, want.Blob)) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func FuzzCensus(f *testing.F) {
	f.Add("/registry/secrets/a/b", []byte("k8s:enc:kms:v2:vault:\x00\x01"))
	f.Add("/registry/leases/kube-system/a", []byte("k8s\x00\n\x0b\n\x02v1\x12\x05Lease\x12\x02\n\x00"))
	f.Add("/registry/example.com/widgets/a", []byte(`{"kind":"Widget","metadata":{"creationTimestamp":"2999-01-01T00:00:00Z"}}`))
	f.Fuzz(func(t *testing.T, key string, value []byte) {
		c := &census{latest: time.Now(), kinds: map[string]Kind{}}
		c.add([]byte(key), value)
		if got := c.finish(); got.Keys != 1 || got.Objects() > 1 || got.Stamp.After(c.latest) {
			t.Errorf("got %+v", got)
		}
	})
}
