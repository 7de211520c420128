package tree

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/source/dump"
)

// isToolSettings knows what has the header of a manifest, and a name too, but is not meant for any API server.
func isToolSettings(d dump.Document) bool {
	switch group := d.GroupVersionKind().Group; group {
	case "":
		if d.APIVersion != "v1" {
			return true
		}
	case "apps", "autoscaling", "batch", "extensions", "policy":
	case "backstage.io", "chainsaw.kyverno.io", "cli.kyverno.io", "ctlptl.dev", "eksctl.io", "k0sctl.k0sproject.io", "k3d.io", "kind.x-k8s.io",
		"kops.k8s.io", "kpt.dev", "kubeadm.k8s.io", "kubeone.k8c.io", "kuttl.dev", "score.dev", "viaduct.ai":
		return true
	default:
		if !strings.Contains(group, ".") || strings.HasSuffix(group, ".config.k8s.io") {
			return true
		}
	}
	return bytes.Contains(d.JSON, []byte(`"config.kubernetes.io/local-config":"true"`)) || bytes.Contains(d.JSON, []byte(`"config.kubernetes.io/function":`))
}

// otherToolsDirs returns the directories whose manifests are for CI, Talos, Terraform or the like to apply.
func (r *repositoryReading) otherToolsDirs() map[string]bool {
	names := []string{".ci", ".circleci", ".devcontainer", ".forgejo", ".gitea", ".github", ".gitlab", ".taskfiles", ".tekton", ".terraform", ".woodpecker",
		"ansible", "opentofu", "talos", "terraform", "tofu"}
	hasKustomization, dirs := setOf(r.found.kustomizations), map[string]bool{}
	for _, file := range slices.Concat(r.found.files, r.found.coveredFiles) {
		if dir := filepath.Dir(file); filepath.Ext(file) == ".tf" && dir != r.in.dir {
			dirs[dir] = true
		}
		for dir := filepath.Dir(file); len(dir) > len(r.in.dir); dir = filepath.Dir(dir) {
			// Under a kustomization, such a name is that of an application.
			if slices.Contains(names, filepath.Base(dir)) && (filepath.Base(dir)[0] == '.' || nearest(filepath.Dir(dir), hasKustomization) == "") {
				dirs[dir] = true
			}
		}
	}
	return dirs
}
