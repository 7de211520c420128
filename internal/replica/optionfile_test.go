package replica

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/squall-k8s/squall/internal/userfile"
)

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOptionFiles(t *testing.T) {
	dir, included := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(included, "a.cnf"), "[client]\nssl-cert=included\n")
	writeFile(t, filepath.Join(included, "b.txt"), "[client]\nssl-cert=not an option file\n")
	text := `# comment
[Client]
user = first
password = "a#b \"c\" \\ d\x"  # comment
; comment
loose_ssl_ca = /ca.pem # comment
no-beep
!include ` + filepath.Join(dir, "absent") + `
!includedir ` + included + `
[mysqld]
user = mysql
[client_source]
user = 'second'
[client_other]
user = third
`
	want := map[string]string{"user": "second", "password": `a#b "c" \ d\x`, "ssl-ca": "/ca.pem", "ssl-cert": "included"}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{"plain": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "BOM": "\ufeff" + text, "UTF-16": wide} {
		got, err := readOptionFiles(writeFile(t, filepath.Join(dir, name), saved), "_source")
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestBadOptionFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my.cnf")
	for text, want := range map[string]string{
		"\npassword=hunter2":                     "my.cnf:2: an option comes before any group",
		"[client\npassword=hunter2":              "my.cnf:1: want a group's name",
		"[client]\n!hunter2":                     "my.cnf:2: want !include",
		"!include " + path:                       "does one include itself",
		strings.Repeat("#", userfile.MaxBytes+1): "larger than 1 MiB",
	} {
		_, err := readOptionFiles(writeFile(t, path, text), "")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParseOptions(f *testing.F) {
	f.Add("[client]\nuser=a\npassword=\"x\\\"#y\" # z\n!include /a\n", `a"b#\`)
	quotesNothing := regexp.MustCompile(`^\d+: (want !include FILE or !includedir DIR|want a group's name in brackets, such as \[client]|an option comes before any group, such as \[client])$`)
	f.Fuzz(func(t *testing.T, text, password string) {
		if _, err := parseOptions(text); err != nil && !quotesNothing.MatchString(err.Error()) {
			t.Errorf("the error may quote the file: %v", err)
		}
		escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(password)
		options, err := parseOptions("[client]\npassword = \"" + escaped + "\" # comment")
		if err != nil || len(options) != 1 || options[0].value != password {
			t.Errorf("%q reads back as %q, %v", password, options, err)
		}
	})
}
