package main

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// krewPlugin is the part of Krew's index.Plugin that squall fills in.
type krewPlugin struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     krewSpec          `json:"spec"`
}

type krewSpec struct {
	Version          string         `json:"version"`
	ShortDescription string         `json:"shortDescription"`
	Description      string         `json:"description"`
	Caveats          string         `json:"caveats"`
	Platforms        []krewPlatform `json:"platforms"`
}

// krewPlatform lists no files, so that Krew installs all of them, the licences too.
type krewPlatform struct {
	Selector metav1.LabelSelector `json:"selector"`
	URI      string               `json:"uri"`
	SHA256   string               `json:"sha256"`
	Bin      string               `json:"bin"`
}

// krewManifest gives bare file names where there is no download base. Those serve `krew install --archive`.
func (r release) krewManifest(artifacts []artifact) ([]byte, error) {
	plugin := krewPlugin{
		metav1.TypeMeta{APIVersion: "krew.googlecontainertools.github.com/v1alpha2", Kind: "Plugin"},
		metav1.ObjectMeta{Name: "squall"},
		krewSpec{
			Version:          r.version,
			ShortDescription: "Tell what breaks when a node or zone fails",
			Description: "Simulates the crash and the drain of every node and the loss of every zone,\n" +
				"and tells which workloads stop, for how long, whether data is lost, and what\nmends it. Only its sts command changes a cluster.\n",
			Caveats: "To try it with no cluster: kubectl squall check --demo\nTo set up completion: kubectl squall completion --help\n",
		},
	}
	for _, a := range artifacts {
		uri := a.name
		if r.downloadBase != "" {
			uri = strings.TrimSuffix(r.downloadBase, "/") + "/" + a.name
		}
		selector := metav1.LabelSelector{MatchLabels: map[string]string{"os": a.os, "arch": a.arch}}
		plugin.Spec.Platforms = append(plugin.Spec.Platforms, krewPlatform{selector, uri, a.sha256, a.binary()})
	}
	return yaml.Marshal(plugin)
}
