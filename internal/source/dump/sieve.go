package dump

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/squall-k8s/squall/internal/object"
)

// sieve copies valid JSON without the members that a mesh drops. Half of a dump is those, and
// passing over them here costs a small part of what it does in a decoder.
type sieve struct {
	text []byte
	at   int
	out  []byte
	own  object.Own
	// template is where a workload's pod template lies in out.
	template [2]int
	// odd says that the text has something that only a decoder can judge, and that out is no good.
	odd bool
}

// mesh says what becomes of a value, or of each item of a list. A nil one keeps all.
type mesh struct {
	action  action
	members []namedMesh
	// only says that the members which are not named are dropped.
	only bool
}

type namedMesh struct {
	name string
	*mesh
}

type action uint8

const (
	keep action = iota
	drop
	// blank keeps only that a string is not empty.
	blank
	markTemplate
	// stem takes the random end off the name of a service account's token volume.
	stem
	// The rest move a string into object.Own.
	ownName
	ownVersion
	ownNode
	ownCreated
	ownStarted
)

// sift reports false if the text is odd.
func (s *sieve) sift(text []byte, m *mesh) bool {
	*s = sieve{text: text, out: s.out[:0]}
	s.skipSpace()
	s.value(m)
	return !s.odd
}

func (s *sieve) value(m *mesh) {
	switch first := s.text[s.at]; {
	case m == nil || first != '{' && first != '[':
		s.pass(true)
	case first == '{':
		s.object(m)
	default:
		s.out = append(s.out, '[')
		for s.next(']') {
			s.separate('[')
			s.value(m)
		}
		s.out = append(s.out, ']')
	}
}

// next steps over an opening bracket or a comma, and reports whether a value follows. If none does, it steps over the end.
func (s *sieve) next(end byte) bool {
	if s.skipSpace(); s.text[s.at] != end {
		s.at++
		s.skipSpace()
	}
	if s.text[s.at] == end {
		s.at++
		return false
	}
	return true
}

func (s *sieve) separate(opening byte) {
	if s.out[len(s.out)-1] != opening {
		s.out = append(s.out, ',')
	}
}

func (s *sieve) object(m *mesh) {
	s.out = append(s.out, '{')
	for s.next('}') {
		quoted := s.quoted()
		s.skipSpace()
		s.at++ // the colon
		s.skipSpace()
		member := m.find(quoted[1 : len(quoted)-1])
		if member == nil && m.only || member != nil && member.action == drop {
			s.pass(false)
			continue
		}
		if member != nil && member.action >= ownName {
			s.lift(member.action)
			continue
		}
		s.separate('{')
		s.out = append(append(s.out, quoted...), ':')
		s.member(member)
	}
	s.out = append(s.out, '}')
}

func (m *mesh) find(name []byte) *mesh {
	for i := range m.members {
		if m.members[i].name == string(name) {
			return m.members[i].mesh
		}
	}
	return nil
}

const tokenVolume = `"kube-api-access-`

func (s *sieve) member(m *mesh) {
	start := len(s.out)
	s.value(m)
	switch kept := s.out[start:]; {
	case m == nil:
	case m.action == markTemplate:
		s.template = [2]int{start, len(s.out)}
	case m.action == blank && kept[0] == '"' && len(kept) > len(`""`):
		s.out = append(s.out[:start], `"-"`...)
	case m.action == stem && len(kept) == len(tokenVolume+`xxxxx"`) && bytes.HasPrefix(kept, []byte(tokenVolume)):
		s.out = append(s.out[:start+len(tokenVolume)], '"')
	}
}

func (s *sieve) lift(to action) {
	if s.text[s.at] != '"' {
		s.odd = true
		s.pass(false)
		return
	}
	quoted := s.quoted()
	text := quoted[1 : len(quoted)-1]
	var err error
	switch to {
	case ownName:
		s.own.Name = string(text)
	case ownVersion:
		s.own.ResourceVersion = string(text)
	case ownNode:
		s.own.Node = string(text)
	case ownCreated:
		err = s.own.Created.UnmarshalText(text)
	default:
		err = s.own.Started.UnmarshalText(text)
	}
	s.odd = s.odd || err != nil || !utf8.Valid(text)
}

// quoted steps over a name, or a string that is lifted. One with an escape may be another's spelling.
func (s *sieve) quoted() []byte {
	start := s.at
	end, escaped := stringEnd(s.text, start)
	s.at, s.odd = end, s.odd || escaped
	return s.text[start:end]
}

// pass steps over a value, and copies it if told to.
func (s *sieve) pass(copies bool) {
	text, at := s.text, s.at
	for depth := 0; depth > 0 || at == s.at; {
		switch c := text[at]; {
		case c == '"':
			at, _ = stringEnd(text, at)
		case c|' ' == '{': // or '['
			at, depth = at+1, depth+1
		case c|' ' == '}':
			at, depth = at+1, depth-1
		case depth > 0:
			at++
		default:
			at += bytes.IndexAny(text[at:], ",}] \t\r\n")
		}
	}
	if copies {
		s.out = append(s.out, text[s.at:at]...)
	}
	s.at = at
}

func (s *sieve) skipSpace() {
	for s.text[s.at] <= ' ' {
		s.at++
	}
}

// stringEnd also reports whether the string that starts at a place has an escape.
func stringEnd(text []byte, at int) (end int, escaped bool) {
	for at++; ; at++ {
		for ; at+8 <= len(text); at += 8 {
			if found := quotesAndBackslashes(binary.LittleEndian.Uint64(text[at:])) & highs; found != 0 {
				at += bits.TrailingZeros64(found) / 8
				break
			}
		}
		switch text[at] {
		case '"':
			return at + 1, escaped
		case '\\':
			at, escaped = at+1, true
		}
	}
}
