package helm

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// steadyFunctions replace those of Sprig that depend on chance, the clock or the order of a map. Their results
// have the usual form and are the same in every run. Seed names a stream, so that one file's draws do not shift another's.
// With a shift of 1, every result differs from that with 0.
func steadyFunctions(seed func() string, shift int) template.FuncMap {
	c := &chance{seed: seed, shift: shift, streams: map[string]*rand.Rand{}}
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	functions := template.FuncMap{
		"randAlphaNum": func(n int) string { return c.text(lower+upper+digits, n) },
		"randAlpha":    func(n int) string { return c.text(lower+upper, n) },
		"randAscii":    func(n int) string { return c.text(lower+upper+digits, n) },
		"randNumeric":  func(n int) string { return c.text(digits, n) },
		"randBytes":    c.base64,
		"randInt":      func(low, high int) int { return low + c.draw(high-low) },
		"shuffle":      func(text string) string { return string(rotated([]rune(text), shift)) },
		"uuidv4": func() string {
			hex := c.text(digits+"abcdef", 30)
			return fmt.Sprintf("%s-%s-4%s-8%s-%s", hex[:8], hex[8:12], hex[12:15], hex[15:18], hex[18:])
		},

		"bcrypt":     func(string) string { return "$2a$10$" + c.text(lower, 53) },
		"htpasswd":   func(user, _ string) string { return user + ":$2a$10$" + c.text(lower, 53) },
		"encryptAES": c.encrypt,

		// Real keys would also take most of the time of a rendering.
		"genPrivateKey":            func(string) string { return c.certificate().Key },
		"genCA":                    func(string, int) certificate { return c.certificate() },
		"genCAWithKey":             func(string, int, string) certificate { return c.certificate() },
		"genSelfSignedCert":        func(string, []any, []any, int) certificate { return c.certificate() },
		"genSelfSignedCertWithKey": func(string, []any, []any, int, string) certificate { return c.certificate() },
		"genSignedCert":            func(string, []any, []any, int, certificate) certificate { return c.certificate() },
		"genSignedCertWithKey":     func(string, []any, []any, int, certificate, string) certificate { return c.certificate() },
		"buildCustomCert":          customCertificate,

		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return rotated(keys, shift)
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return rotated(values, shift)
		},
	}
	maps.Copy(functions, stoppedClock(shift))
	return functions
}

func rotated[T any](items []T, shift int) []T {
	if shift == 0 || len(items) <= shift {
		return items
	}
	return slices.Concat(items[shift:], items[:shift])
}

type chance struct {
	seed    func() string
	shift   int
	streams map[string]*rand.Rand
}

func (c *chance) stream() *rand.Rand {
	seed := c.seed()
	if c.streams[seed] == nil {
		c.streams[seed] = rand.New(rand.NewChaCha8(sha256.Sum256([]byte(seed))))
	}
	return c.streams[seed]
}

func (c *chance) draw(n int) int { return (c.stream().IntN(n) + c.shift) % n }

func (c *chance) text(alphabet string, length int) string {
	stream, text := c.stream(), make([]byte, max(length, 0))
	for i := range text {
		text[i] = alphabet[(stream.IntN(len(alphabet))+c.shift)%len(alphabet)]
	}
	return string(text)
}

func (c *chance) base64(length int) string {
	return base64.StdEncoding.EncodeToString([]byte(c.text("0123456789abcdef", length)))
}

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

func (c *chance) certificate() certificate {
	block := func(kind string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte(c.base64(36))}))
	}
	return certificate{Cert: block("CERTIFICATE"), Key: block("RSA PRIVATE KEY")}
}

func customCertificate(encodedCert, encodedKey string) (certificate, error) {
	cert, err := base64.StdEncoding.DecodeString(encodedCert)
	if err != nil {
		return certificate{}, err
	}
	key, err := base64.StdEncoding.DecodeString(encodedKey)
	return certificate{Cert: string(cert), Key: string(key)}, err
}

// stoppedClock has the functions that read the clock, most of them only when they are given no time.
func stoppedClock(shift int) template.FuncMap {
	now := time.Date(2026+shift, time.January+time.Month(shift), 1+shift, 12+shift, shift, shift, shift, time.UTC)
	moment := func(value any) time.Time {
		switch value := value.(type) {
		case time.Time:
			return value
		case int:
			return time.Unix(int64(value), 0)
		case int32:
			return time.Unix(int64(value), 0)
		case int64:
			return time.Unix(value, 0)
		}
		return now
	}
	original := sprig.TxtFuncMap()
	format, round := original["dateInZone"].(func(string, any, string) string), original["durationRound"].(func(any) string)
	inZone := func(layout string, value any, zone string) string { return format(layout, moment(value), zone) }
	return template.FuncMap{
		"now":            func() time.Time { return now },
		"ago":            func(value any) string { return now.Sub(moment(value)).Round(time.Second).String() },
		"date":           func(layout string, value any) string { return inZone(layout, value, "UTC") },
		"dateInZone":     inZone,
		"date_in_zone":   inZone,
		"htmlDate":       func(value any) string { return inZone(time.DateOnly, value, "UTC") },
		"htmlDateInZone": func(value any, zone string) string { return inZone(time.DateOnly, value, zone) },
		"durationRound": func(value any) string {
			if then, ok := value.(time.Time); ok {
				value = int64(now.Sub(then))
			}
			return round(value)
		},
	}
}

// encrypt is Sprig's encryptAES with a fixed initial vector, so that decryptAES still undoes it.
func (c *chance) encrypt(password, plain string) (string, error) {
	if plain == "" {
		return "", nil
	}
	key := make([]byte, 32)
	copy(key, password)
	block, err := aes.NewCipher(key)
	if err != nil {
		return "", err
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	sealed := slices.Concat(slices.Repeat([]byte{byte(c.shift)}, aes.BlockSize), []byte(plain), slices.Repeat([]byte{byte(padding)}, padding))
	cipher.NewCBCEncrypter(block, sealed[:aes.BlockSize]).CryptBlocks(sealed[aes.BlockSize:], sealed[aes.BlockSize:])
	return base64.StdEncoding.EncodeToString(sealed), nil
}
