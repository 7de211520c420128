package folder

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/squall-k8s/squall/internal/handbook/page"
)

const (
	// ManifestFile records what was written.
	ManifestFile = ".squall-docs.json"
	// Version is the format of the manifest that this build writes, and the newest that it reads.
	Version          = 1
	maxManifestBytes = 64 << 20
)

type manifest struct {
	SchemaVersion int `json:"schemaVersion"`
	// Files holds the digest of each file. While a run is under way it holds the old and the new, with a space
	// between, so that the next run knows either for its own.
	Files map[string]string `json:"files"`
}

// ownPath matches all that squall writes, so a manifest that someone changed can claim nothing else.
var ownPath = regexp.MustCompile(`^(?:README\.md|(?:[a-z0-9][a-z0-9._-]*/)*[a-z0-9][a-z0-9._-]*\.(?:md|html|css|js))$`)

func mayOwn(path string) bool {
	return ownPath.MatchString(path) && !strings.HasPrefix(path, page.NotesDir+"/")
}

// digest takes no notice of line endings, which Git on Windows changes in a checkout.
func digest(content []byte) string {
	if bytes.IndexByte(content, '\r') >= 0 {
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:12])
}

func (f *Folder) readManifest() error {
	text, err := f.readText(ManifestFile, maxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		f.owned, err = parseManifest(text)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was written", f.name(ManifestFile), err)
	}
	return nil
}

func parseManifest(text []byte) (map[string]string, error) {
	const advice = "; restore it from Git, or remove it and the pages"
	// A later format may have another shape, so its version is read alone.
	var head struct {
		SchemaVersion int `json:"schemaVersion"`
	}
	var m manifest
	err := json.Unmarshal(text, &head)
	if err == nil && head.SchemaVersion > Version {
		return nil, fmt.Errorf("it has format %d, and this squall reads up to format %d; upgrade squall", head.SchemaVersion, Version)
	} else if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON"+advice, 1+bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n")))
	} else if err != nil || m.SchemaVersion < 1 {
		return nil, errors.New("it is no record of squall's" + advice)
	}
	for path := range m.Files {
		if !mayOwn(path) {
			return nil, errors.New("it lists a path that squall never writes" + advice)
		}
	}
	return m.Files, nil
}

func (f *Folder) writeManifest(files map[string]string) error {
	text, err := json.Marshal(manifest{Version, files}, json.Deterministic(true), jsontext.WithIndent(" "))
	if err != nil {
		return err
	}
	return f.replace(ManifestFile, append(text, '\n'))
}
