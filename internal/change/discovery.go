package change

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// discover asks once for each path, though a run plans several times.
func discover[T metav1.APIGroupList | metav1.APIResourceList](ctx context.Context, c *Changer, path string) (list T, err error) {
	text, known := c.discovered[path]
	if !known {
		if text, err = fetch(ctx, c, func() ([]byte, error) { return c.client.Discovery().RESTClient().Get().AbsPath(path).DoRaw(ctx) }); err != nil {
			return list, fmt.Errorf("list what %s serves: %w", path, err)
		}
		c.discovered[path] = text
	}
	err = json.Unmarshal(text, &list)
	return list, err
}

// resolve fills in the version that the cluster prefers, and the kind's resource. It leaves both empty if that is not served.
func (c *Changer) resolve(ctx context.Context, group string, ref Ref) (Ref, error) {
	served, err := discover[metav1.APIGroupList](ctx, c, "/apis")
	at := slices.IndexFunc(served.Groups, func(g metav1.APIGroup) bool { return g.Name == group })
	if at < 0 {
		return ref, err
	}
	for _, version := range served.Groups[at].Versions {
		if found, err := c.resolveIn(ctx, version.GroupVersion, ref); err != nil || found.Resource != "" {
			return found, err
		}
	}
	return ref, nil
}

// resolveIn is resolve for one version.
func (c *Changer) resolveIn(ctx context.Context, apiVersion string, ref Ref) (Ref, error) {
	root := "/apis/"
	if !strings.Contains(apiVersion, "/") {
		root = "/api/"
	}
	served, err := discover[metav1.APIResourceList](ctx, c, root+apiVersion)
	for _, resource := range served.APIResources {
		if resource.Kind == ref.Kind && !strings.Contains(resource.Name, "/") {
			if ref.APIVersion, ref.Resource = apiVersion, resource.Name; !resource.Namespaced {
				ref.Namespace = ""
			}
			break
		}
	}
	return ref, err
}
