package dump

import (
	"encoding/binary"
	"math/bits"

	"github.com/go-json-experiment/json/jsontext"
)

// These look at eight bytes at a time.
const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// quotesAndBackslashes sets the high bit of the first such byte in a word, and of none before it.
func quotesAndBackslashes(word uint64) uint64 {
	quotes, backslashes := word^ones*'"', word^ones*'\\'
	return (quotes-ones)&^quotes | (backslashes-ones)&^backslashes
}

// expectation is what JSON's grammar allows next.
type expectation uint8

const (
	aValue expectation = iota
	aValueOrEnd
	aName
	aNameOrEnd
	aColon
	aCommaOrEnd
)

// compact validates the object that text starts with, and writes it to out with no white space, in half the time that
// the decoder takes to validate it. It returns how much it has read and written, and the lines
// that it has passed. It reads 0 of what is invalid, is deeper than 63, or ends in the last 8 bytes.
// out is as long as text.
func compact(out, text []byte) (read, written, lines int) {
	// inObject has a bit for each open bracket, under a 1 that marks the bottom.
	inObject, next := uint64(1), aValue
	for end := len(text) - 8; read < end; {
		c := text[read]
		switch c {
		case '\n':
			lines++
			fallthrough
		case ' ', '\t', '\r':
			for read++; read < end; read += 8 {
				if others := binary.LittleEndian.Uint64(text[read:]) ^ ones*' '; others != 0 {
					read += bits.TrailingZeros64(others) / 8
					break
				}
			}
			continue
		case '"':
			length := copyString(out[written:], text[read:])
			if length == 0 || next >= aColon {
				return 0, 0, 0
			}
			if read, written = read+length, written+length; next >= aName {
				next = aColon
			} else {
				next = aCommaOrEnd
			}
			continue
		case ':':
			if next != aColon {
				return 0, 0, 0
			}
			next = aValue
		case ',':
			if next != aCommaOrEnd {
				return 0, 0, 0
			}
			next = aValue + aName*expectation(inObject&1)
		case '{', '[':
			if next > aValueOrEnd || inObject>>63 != 0 {
				return 0, 0, 0
			}
			if inObject, next = inObject<<1, aValueOrEnd; c == '{' {
				inObject, next = inObject|1, aNameOrEnd
			}
		case '}', ']':
			if next != aCommaOrEnd && next != aValueOrEnd && next != aNameOrEnd || (c == '}') != (inObject&1 == 1) {
				return 0, 0, 0
			}
			if inObject, next = inObject>>1, aCommaOrEnd; inObject == 1 {
				out[written] = c
				return read + 1, written + 1, lines
			}
		default:
			length := literalLength(text[read:end])
			if length == 0 || next > aValueOrEnd {
				return 0, 0, 0
			}
			copy(out[written:], text[read:read+length])
			read, written, next = read+length, written+length, aCommaOrEnd
			continue
		}
		out[written] = c
		read, written = read+1, written+1
	}
	return 0, 0, 0
}

// copyString returns the length of the string that text starts with, or 0. It may write up to 7 bytes more.
func copyString(out, text []byte) int {
	out[0] = '"'
	escapes := false
	for at := 1; at+8 <= len(text); {
		word := binary.LittleEndian.Uint64(text[at:])
		binary.LittleEndian.PutUint64(out[at:], word)
		found := (quotesAndBackslashes(word) | (word-ones*' ')&^word) & highs
		if found == 0 {
			at += 8
			continue
		}
		switch at += bits.TrailingZeros64(found) / 8; {
		case text[at] == '"' && (!escapes || jsontext.Value(text[:at+1]).IsValid(lenientSyntax)):
			return at + 1
		case text[at] != '\\' || at+1 == len(text):
			return 0
		}
		out[at+1], at, escapes = text[at+1], at+2, true
	}
	return 0
}

// literalLength returns that of the number, boolean or null that text starts with, or 0.
func literalLength(text []byte) (length int) {
	for length < len(text) && text[length] > ' ' && text[length] != ',' && text[length] != '}' && text[length] != ']' {
		length++
	}
	switch word := text[:length]; {
	case length == 0:
	case string(word) == "true" || string(word) == "false" || string(word) == "null" || isCount(word):
	case !jsontext.Value(word).IsValid():
		return 0
	}
	return length
}
