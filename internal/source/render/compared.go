package render

import (
	"bytes"
	"context"
	"regexp"
	"slices"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/helm"
)

func (w *Workspace) installCompared(ctx context.Context, chart *helm.Chart, release helm.Release, install Install, twin bool, out *Output) error {
	if install.Discovers {
		release.APIVersions = slices.Concat(release.APIVersions, w.APIVersions)
	}
	documents, varies, err := chart.Compared(ctx, release, helm.Comparison{
		Live: !install.Templated, Revised: install.Revised, CRDs: install.CRDs, Twin: twin,
		MoreKinds: install.Discovers && len(w.APIVersions) == 0,
	})
	out.Varies = varies
	for _, d := range documents {
		out.AddMade(dump.ParseRendered(d.YAML, d.Origin), Trail{}, d.Doubt)
	}
	// Hooks for different moments may share a name, which kustomize would refuse. It also needs one.
	counts := map[ID]int{}
	for _, obj := range out.Objects {
		counts[obj.ID()]++
	}
	out.Objects = slices.DeleteFunc(out.Objects, func(obj Object) bool {
		repeated := obj.Doubt != "" && (counts[obj.ID()] > 1 || obj.Name == "")
		if repeated {
			counts[obj.ID()]--
		}
		return repeated
	})
	return err
}

var (
	encryptedSwitch = regexp.MustCompile(`"ENC\[AES256_GCM,[^\]"]*,type:bool\]"`)
	encryptedValue  = regexp.MustCompile(`ENC\[AES256_GCM,[^\]"]*\]`)
	// sopsVariable is how SOPS keeps its own data in an env file.
	sopsVariable = regexp.MustCompile(`(?m)^sops_\w+=.*\n?`)
)

// IsEncrypted reports whether SOPS has encrypted any value in text.
func IsEncrypted(text []byte) bool { return bytes.Contains(text, []byte("ENC[AES256_GCM,")) }

// TwinOfEncrypted returns a file or an object with something else for each encrypted value.
func TwinOfEncrypted(text []byte) []byte {
	text = encryptedSwitch.ReplaceAll(sopsVariable.ReplaceAll(text, nil), []byte("false"))
	return encryptedValue.ReplaceAll(text, []byte("unknown"))
}

// StandInForEncrypted lets ciphertext stand in for what the tool decrypts. Secrets lose their values anyway.
func (w *Workspace) StandInForEncrypted(out *Output) {
	if !w.Compared {
		return
	}
	for i := range out.Objects {
		if obj := &out.Objects[i]; !obj.Is("", "Secret") && !obj.decryptsItself() && IsEncrypted(obj.JSON) {
			if out.Varies = true; w.Twin {
				obj.JSON = TwinOfEncrypted(obj.JSON)
			}
		}
	}
}

// decryptsItself knows the kind that reaches the cluster encrypted, for an operator there.
func (o Object) decryptsItself() bool { return o.Kind == "SopsSecret" }

// DropSOPS removes what SOPS keeps for itself in an object, as decrypting does.
func (o *Object) DropSOPS() {
	if !o.decryptsItself() && bytes.Contains(o.JSON, []byte(`"sops"`)) {
		o.JSON = edited(o.JSON, func(all members) { delete(all, "sops") })
	}
}
