package live

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/squall-k8s/squall/internal/object"
)

// patienceWithOthers is for a group of which squall has no kinds. Many clusters have one whose service is down.
const patienceWithOthers = 2 * time.Second

// discovered is what the cluster serves. Where err is about some groups only, the others are there.
type discovered struct {
	groups []*metav1.APIGroup
	lists  []*metav1.APIResourceList
	err    error
}

func (r *reader) discover(ctx context.Context) (found discovered) {
	found.err = r.persist(ctx, patienceWithDiscovery, func(ctx context.Context) (err error) {
		found.groups, found.lists, err = discovery.ServerGroupsAndResourcesWithContext(ctx, r.client)
		_, badSyntax := errors.AsType[*json.SyntaxError](err)
		if _, badType := errors.AsType[*json.UnmarshalTypeError](err); badSyntax || badType {
			return garbled("a list of API groups")
		}
		return err
	})
	r.reportDiscovery(found.err, found.customVersions())
	return found
}

func patienceWithDiscovery(err error) (longest time.Duration) {
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if !partial {
		return patienceWith(err)
	}
	for version, err := range failed {
		switch {
		case statusOf(err) != 0 && patienceWith(err) == 0:
		case version.Group == "" || len(customKinds(version.Group)) > 0:
			return patience
		default:
			longest = patienceWithOthers
		}
	}
	return longest
}

// customVersions returns the custom kinds that the cluster serves, each with the version to read it in.
func (d discovered) customVersions() map[object.Kind]string {
	served := map[schema.GroupVersionResource]bool{}
	for _, list := range d.lists {
		groupVersion, _ := schema.ParseGroupVersion(list.GroupVersion) // a malformed one matches no kind
		for _, resource := range list.APIResources {
			served[groupVersion.WithResource(resource.Name)] = true
		}
	}
	versions := map[object.Kind]string{}
	for _, group := range d.groups {
		// A group's preferred version need not have all of its resources.
		candidates := append([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, group.Versions...)
		for _, kind := range customKinds(group.Name) {
			if i := slices.IndexFunc(candidates, func(v metav1.GroupVersionForDiscovery) bool {
				return served[schema.GroupVersionResource{Group: group.Name, Version: v.Version, Resource: kind.Info().Resource}]
			}); i >= 0 {
				versions[kind] = candidates[i].Version
			}
		}
	}
	return versions
}

func (r *reader) reportDiscovery(err error, found map[object.Kind]string) {
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		r.sink.Coverage().Report(object.Problem{Source: "API discovery", Cause: describe(err), Affects: object.CustomKinds})
	}
	for group := range failed {
		problem := object.Problem{Source: "API group " + group.String(), Cause: "discovery failed: the service behind it does not answer"}
		missed := slices.DeleteFunc(customKinds(group.Group), func(kind object.Kind) bool { return found[kind] != "" })
		if len(missed) == 0 {
			r.sink.Coverage().Report(problem)
		}
		for _, kind := range missed {
			r.sink.Coverage().Report(object.Problem{Source: kind.String(), Cause: problem.Cause, Affects: kind.String()})
		}
	}
}

func customKinds(group string) (kinds []object.Kind) {
	for kind := range object.KindCount {
		if info := kind.Info(); info.Custom && info.Group == group {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
