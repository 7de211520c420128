package etcd

import (
	"slices"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
)

// chunk is an etcdserverpb.SnapshotResponse that is read into the same memory each time. The generated type makes
// garbage of every byte of a snapshot, which doubles the memory of a save and keeps the collector running.
type chunk struct {
	wire, blob []byte
	remaining  uint64
}

// The fields of a SnapshotResponse.
const remainingField, blobField = 2, 3

// chunkCodec is gRPC's own codec, but that it reads only chunks.
type chunkCodec struct{ encoding.CodecV2 }

func newChunkCodec() chunkCodec { return chunkCodec{encoding.GetCodecV2(proto.Name)} }

func (chunkCodec) Unmarshal(data mem.BufferSlice, into any) error {
	c := into.(*chunk)
	c.wire = slices.Grow(c.wire[:0], data.Len())[:data.Len()]
	data.CopyTo(c.wire)
	return c.parse()
}

func (c *chunk) parse() error {
	c.blob, c.remaining = nil, 0
	for rest := c.wire; len(rest) > 0; {
		number, kind, size := protowire.ConsumeField(rest)
		if size < 0 {
			return protowire.ParseError(size)
		}
		_, _, tag := protowire.ConsumeTag(rest)
		if number == remainingField && kind == protowire.VarintType {
			c.remaining, _ = protowire.ConsumeVarint(rest[tag:])
		} else if number == blobField && kind == protowire.BytesType {
			c.blob, _ = protowire.ConsumeBytes(rest[tag:])
		}
		rest = rest[size:]
	}
	return nil
}
