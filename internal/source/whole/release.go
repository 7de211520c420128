package whole

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/source/dump"
)

// Release is what Helm last installed under a name.
type Release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Version   int    `json:"version"`
	// Manifest is YAML, with any Secrets that the chart makes.
	Manifest string `json:"manifest"`
}

// Releases returns them in order of namespace and name.
func (c *Cluster) Releases() (all []*Release) {
	for _, key := range slices.SortedFunc(maps.Keys(c.releases), object.Key.Compare) {
		all = append(all, c.releases[key])
	}
	return all
}

func (c *Cluster) keepRelease(text []byte) {
	if !c.HelmReleases {
		return
	}
	secret := Decode[struct {
		Type     string `json:"type"`
		Metadata Meta   `json:"metadata"`
		Data     struct {
			Release []byte `json:"release"`
		} `json:"data"`
	}](text)
	if secret.Type != "helm.sh/release.v1" || secret.Metadata.Labels["status"] != "deployed" {
		return
	}
	release, err := unpackRelease(secret.Data.Release)
	if err != nil {
		// The decoders' own messages can quote the text.
		c.Coverage().Report(object.Problem{Source: "secret " + path.Join(secret.Metadata.Namespace, secret.Metadata.Name), Cause: "it holds no Helm release that can be read"})
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := object.Key{Namespace: release.Namespace, Name: release.Name}
	if old := c.releases[key]; old == nil || old.Version < release.Version {
		put(&c.releases, key, release)
	}
}

func unpackRelease(data []byte) (*Release, error) {
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	release := new(Release)
	if err = json.UnmarshalRead(io.LimitReader(unpacked, dump.MaxObjectBytes), release, lenient); err == nil && release.Name == "" {
		err = errors.New("no name")
	}
	return release, err
}
