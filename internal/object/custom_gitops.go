package object

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Application is what Argo CD deploys.
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Source      ApplicationSource   `json:"source,omitzero"`
		Sources     []ApplicationSource `json:"sources,omitempty"`
		Destination struct {
			Namespace string `json:"namespace,omitzero"`
			// Server is reduced to its host, or to "". Name is another way to say which cluster.
			Server string `json:"server,omitzero"`
			Name   string `json:"name,omitzero"`
		} `json:"destination"`
		SyncPolicy struct {
			Automated *AutomatedSync `json:"automated,omitzero"`
		} `json:"syncPolicy,omitzero"`
	} `json:"spec"`
	Status struct {
		// Resources is what it deploys, of the kinds that squall reads.
		Resources []Reference `json:"resources,omitempty"`
	} `json:"status,omitzero"`
}

// ApplicationSource is where an Application's manifests come from.
type ApplicationSource struct {
	// RepoURL is reduced to its host, or to "".
	RepoURL string `json:"repoURL,omitzero"`
	Path    string `json:"path,omitzero"`
	Chart   string `json:"chart,omitzero"`
}

// Hosts returns the hosts of the Application's repositories.
func (a *Application) Hosts() (hosts []string) {
	sources := a.Spec.Sources
	if len(sources) == 0 { // Argo CD ignores source where there are sources
		sources = []ApplicationSource{a.Spec.Source}
	}
	for _, source := range sources {
		if source.RepoURL != "" {
			hosts = append(hosts, source.RepoURL)
		}
	}
	return hosts
}

func trimApplication(a *Application) {
	a.Spec.Source.RepoURL, a.Status.Resources = hostOf(a.Spec.Source.RepoURL), trimResources(a.Status.Resources)
	a.Spec.Destination.Server = hostOf(a.Spec.Destination.Server)
	for i, source := range a.Spec.Sources {
		a.Spec.Sources[i].RepoURL = hostOf(source.RepoURL)
	}
}

// FluxKustomization is what Flux's kustomize-controller deploys.
type FluxKustomization struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		SourceRef Reference `json:"sourceRef"`
		Path      string    `json:"path,omitzero"`
		Suspend   bool      `json:"suspend,omitzero"`
	} `json:"spec"`
}

// Source returns the reference to its source, with the namespace filled in.
func (k *FluxKustomization) Source() Reference { return k.Spec.SourceRef.within(k.Namespace) }

// HelmRelease is what Flux's helm-controller deploys.
type HelmRelease struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Chart struct {
			Spec struct {
				Chart     string    `json:"chart,omitzero"`
				SourceRef Reference `json:"sourceRef"`
			} `json:"spec"`
		} `json:"chart,omitzero"`
		ChartRef       Reference `json:"chartRef,omitzero"`
		Suspend        bool      `json:"suspend,omitzero"`
		DriftDetection struct {
			Mode string `json:"mode,omitzero"`
		} `json:"driftDetection,omitzero"`
	} `json:"spec"`
}

// Source returns the reference to its source, with the namespace filled in.
func (r *HelmRelease) Source() Reference {
	return cmp.Or(r.Spec.ChartRef, r.Spec.Chart.Spec.SourceRef).within(r.Namespace)
}

func (r Reference) within(namespace string) Reference {
	r.Namespace = cmp.Or(r.Namespace, namespace)
	return r
}

// Repository is a GitRepository, HelmRepository or OCIRepository of Flux.
type Repository struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		// URL is reduced to its host, or to "".
		URL string `json:"url,omitzero"`
	} `json:"spec"`
}
