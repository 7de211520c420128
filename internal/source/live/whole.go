package live

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/workers"
)

// Catalog is what a cluster serves.
type Catalog struct {
	*reader
	sink      object.WholeSink
	resources map[schema.GroupVersionKind]metav1.APIResource
	// unknown holds the API groups whose discovery failed. It is nil if all of it did.
	unknown map[string]bool
	kinds   map[schema.GroupKind]bool
}

// ReadWhole is Read, and then gives sink every object of each kind that people can create and that it wants, whole
// and in the preferred version.
func ReadWhole(ctx context.Context, config *rest.Config, options Options, sink object.WholeSink) (*Catalog, error) {
	r, err := connect(ctx, config, options, sink)
	if err != nil {
		return nil, err
	}
	found, err := r.readKinds(ctx)
	if err != nil {
		return nil, err
	}
	c := &Catalog{reader: r, sink: sink, resources: map[schema.GroupVersionKind]metav1.APIResource{}, kinds: map[schema.GroupKind]bool{}}
	lists, _ := workers.New(ctx, parallelLists)
	for _, kind := range c.index(found) {
		if sink.Wants(kind.GroupKind()) && (kind.GroupKind() != secrets || options.HelmReleases) {
			lists.Go(func() error {
				c.read(ctx, kind)
				return ctx.Err()
			})
		}
	}
	return c, lists.Wait()
}

var secrets = schema.GroupKind{Kind: "Secret"}

// index returns each kind once.
func (c *Catalog) index(found discovered) (preferred []schema.GroupVersionKind) {
	if failed, partial := discovery.GroupDiscoveryFailedErrorGroups(found.err); found.err == nil || partial {
		c.unknown = map[string]bool{}
		for version := range failed {
			c.unknown[version.Group] = true
		}
	}
	served := map[string][]metav1.APIResource{}
	for _, list := range found.lists {
		served[list.GroupVersion] = list.APIResources
	}
	for _, group := range found.groups {
		for _, version := range append([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, group.Versions...) {
			for _, resource := range served[version.GroupVersion] {
				kind := schema.GroupVersionKind{Group: group.Name, Version: version.Version, Kind: resource.Kind}
				if strings.Contains(resource.Name, "/") {
					continue
				}
				if !c.kinds[kind.GroupKind()] && slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "create") {
					preferred = append(preferred, kind)
				}
				c.resources[kind], c.kinds[kind.GroupKind()] = resource, true
			}
		}
	}
	return preferred
}

// Lacks reports whether the cluster is known to serve no such kind.
func (c *Catalog) Lacks(kind schema.GroupKind) bool {
	return c.unknown != nil && !c.unknown[kind.Group] && !c.kinds[kind]
}

// Kinds returns all that the cluster serves.
func (c *Catalog) Kinds() []schema.GroupVersionKind { return slices.Collect(maps.Keys(c.resources)) }

// Reread lists a kind again in another version, if the cluster serves that.
func (c *Catalog) Reread(ctx context.Context, kind schema.GroupVersionKind) {
	if _, served := c.resources[kind]; served && kind.GroupKind() != secrets {
		c.read(ctx, kind)
	}
}

func (c *Catalog) read(ctx context.Context, kind schema.GroupVersionKind) {
	resource := c.resources[kind]
	name := schema.GroupResource{Group: kind.Group, Resource: resource.Name}.String()
	if problem, failed := c.listOrNarrow(name, resource.Namespaced, func(namespace string) error {
		var items []jsontext.Value
		err := c.eachPage(ctx, func(ctx context.Context, token string) (string, error) {
			list, err := c.fetchWhole(ctx, kind, namespace, token)
			items = append(items, list.Items...)
			c.count(len(list.Items))
			return list.Metadata.Continue, err
		}, func() bool {
			items = nil
			return true
		})
		for i, item := range items {
			c.sink.Keep(metav1.TypeMeta{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind}, item)
			items[i] = nil // the sink has its own copy
		}
		if err == nil && kind.GroupKind() != secrets {
			c.sink.SpeakFor(kind.GroupKind(), namespace)
		}
		return err
	}); failed {
		c.sink.Coverage().Report(problem)
	}
}

func (c *Catalog) fetchWhole(ctx context.Context, kind schema.GroupVersionKind, namespace, token string) (list jsonList, err error) {
	request := c.request(kind.GroupVersion().WithResource(c.resources[kind].Name), namespace, token).SetHeader("Accept", runtime.ContentTypeJSON)
	if kind.GroupKind() == secrets {
		request.Param("fieldSelector", helmReleaseType).Param("labelSelector", "owner=helm,status=deployed")
	}
	body, err := bodyOf(request.Do(ctx))
	// A custom resource can give its list any name.
	if err == nil && (json.Unmarshal(body, &list, jsontext.AllowInvalidUTF8(true)) != nil || list.Kind == "" || list.Kind == "Status") {
		return jsonList{}, garbled("a " + kind.Kind + "List")
	}
	return list, err
}
