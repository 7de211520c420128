package live

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"

	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/workers"
)

const (
	pageSize = 500
	// maxRestarts bounds how often a list starts again because its continue token expired, or led in a circle.
	maxRestarts = 3
	maxPages    = 10_000
)

var (
	errCircle  = errors.New("the server sends the same page again and again")
	errEndless = fmt.Errorf("the list has more than %d pages", maxPages)
)

// forgetful is a sink that can drop all the objects of a kind.
type forgetful interface{ Forget(kind object.Kind) }

// list reads every page of one kind. Each page is stored while the next is fetched.
func (r *reader) list(ctx context.Context, kind object.Kind, version, namespace string) error {
	storing, _ := workers.New(ctx, 1)
	var unusable []string
	err := r.eachPage(ctx, func(ctx context.Context, token string) (string, error) {
		p, err := r.fetch(ctx, kind, version, namespace, token)
		if err == nil {
			storing.Go(func() error {
				unusable = append(unusable, r.store(kind, p)...)
				return nil
			})
		}
		return p.next, err
	}, func() bool {
		sink, ok := r.sink.(forgetful)
		if _ = storing.Wait(); ok {
			sink.Forget(kind)
			unusable = nil
		}
		return ok
	})
	_ = storing.Wait() // storing does not fail
	for _, cause := range unusable {
		r.sink.Coverage().Report(object.Problem{Source: kind.String(), Cause: cause, Affects: kind.String()})
	}
	if err == nil {
		r.sink.Coverage().MarkListed(kind)
	}
	return err
}

// eachPage follows continue tokens. Before it starts again it has forget drop what came so far, some of which may
// have been deleted since.
func (r *reader) eachPage(ctx context.Context, fetch func(ctx context.Context, token string) (next string, err error), forget func() bool) error {
	for restarts := 0; ; restarts++ {
		err := r.follow(ctx, fetch)
		lost := apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || errors.Is(err, errCircle)
		if !lost || restarts == maxRestarts || !forget() {
			return err
		}
	}
}

func (r *reader) follow(ctx context.Context, fetch func(ctx context.Context, token string) (next string, err error)) error {
	for token, seen := "", map[string]bool{}; len(seen) < maxPages; seen[token] = true {
		var next string
		err := r.persist(ctx, patienceWith, func(ctx context.Context) (err error) {
			next, err = fetch(ctx, token)
			return err
		})
		if token = next; err != nil || token == "" {
			return err
		} else if seen[token] {
			return errCircle
		}
	}
	return errEndless
}

func (r *reader) request(resource schema.GroupVersionResource, namespace, token string) *rest.Request {
	prefix := path.Join("/apis", resource.Group, resource.Version)
	if resource.Group == "" {
		prefix = path.Join("/api", resource.Version)
	}
	request := r.client.RESTClient().Get().AbsPath(prefix).NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource).Param("limit", strconv.Itoa(pageSize))
	if token != "" {
		request.Param("continue", token)
	}
	return request
}

func (r *reader) fetch(ctx context.Context, kind object.Kind, version, namespace, token string) (page, error) {
	info := kind.Info()
	accept := runtime.ContentTypeJSON
	if isBuiltIn(kind) {
		accept = runtime.ContentTypeProtobuf + "," + accept
	}
	request := r.request(schema.GroupVersionResource{Group: info.Group, Version: version, Resource: info.Resource}, namespace, token).SetHeader("Accept", accept)
	if kind == object.EndpointSlices {
		request.Param("labelSelector", discoveryv1.LabelManagedBy+"!="+object.EndpointSliceController)
	}
	body, err := bodyOf(request.Do(ctx))
	if err != nil {
		return page{}, err
	}
	return decodePage(kind, body)
}

// bodyOf returns the server's own words in an error, which Raw alone does not.
func bodyOf(result rest.Result) ([]byte, error) {
	if err := result.Error(); err != nil {
		return nil, err
	}
	return result.Raw()
}

// store returns a cause for each object that is unusable.
func (r *reader) store(kind object.Kind, p page) []string {
	for _, obj := range p.objects {
		if err := r.sink.Add(kind, obj); err != nil {
			p.leaveOut(obj, err.Error())
		}
	}
	r.count(len(p.objects))
	return p.unusable
}

func (r *reader) count(objects int) {
	if total := r.objects.Add(int64(objects)); r.options.Progress != nil {
		r.options.Progress(int(total))
	}
}
