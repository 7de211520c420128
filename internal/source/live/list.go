package live

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/squall-k8s/squall/internal/object"
)

const (
	pageSize = 500
	// maxRestarts bounds how often a list starts again because its continue token expired.
	maxRestarts = 3
)

// list reads every page of one kind. Each page is stored while the next is fetched.
func (r *reader) list(ctx context.Context, kind object.Kind, version, namespace string) error {
	var storing errgroup.Group
	storing.SetLimit(1)
	defer storing.Wait() //nolint:errcheck // store reports its own problems
	err := eachPage(func(token string) (string, error) {
		objects, next, err := r.page(ctx, kind, version, namespace, token)
		if err == nil {
			storing.Go(func() error {
				r.store(kind, objects)
				return nil
			})
		}
		return next, err
	})
	if err == nil {
		r.sink.Coverage().MarkListed(kind)
	}
	return err
}

// eachPage follows continue tokens. Objects may come twice, as a list whose token expired starts again.
func eachPage(fetch func(token string) (next string, err error)) error {
	token := ""
	for restarts := 0; ; {
		next, err := fetch(token)
		switch {
		case (apierrors.IsResourceExpired(err) || apierrors.IsGone(err)) && restarts < maxRestarts:
			restarts, token = restarts+1, ""
		case err != nil || next == "":
			return err
		case next == token:
			return errors.New("the server sends the same page again and again")
		default:
			token = next
		}
	}
}

func (r *reader) request(resource schema.GroupVersionResource, namespace, token string) *rest.Request {
	prefix := path.Join("/apis", resource.Group, resource.Version)
	if resource.Group == "" {
		prefix = path.Join("/api", resource.Version)
	}
	request := r.client.Get().AbsPath(prefix).NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource).Param("limit", strconv.Itoa(pageSize))
	if token != "" {
		request.Param("continue", token)
	}
	return request
}

func (r *reader) page(ctx context.Context, kind object.Kind, version, namespace, token string) ([]object.Object, string, error) {
	info := kind.Info()
	builtIn, accept := scheme.Scheme.Recognizes(info.GroupVersionKind), runtime.ContentTypeJSON
	if builtIn {
		accept = runtime.ContentTypeProtobuf + "," + accept
	}
	request := r.request(schema.GroupVersionResource{Group: info.Group, Version: version, Resource: info.Resource}, namespace, token).SetHeader("Accept", accept)
	if kind == object.EndpointSlices {
		request.Param("labelSelector", discoveryv1.LabelManagedBy+"!="+object.EndpointSliceController)
	}
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, "", err
	}
	body, _ := result.Raw() // the same error
	if !builtIn {
		return r.decodeJSON(kind, body)
	}
	return decodeBuiltIn(info, body)
}

func decodeBuiltIn(info *object.KindInfo, body []byte) (objects []object.Object, token string, err error) {
	list, got, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	if err != nil || *got != info.GroupVersion().WithKind(info.Kind+"List") {
		// The decoder's own message can quote the body.
		return nil, "", fmt.Errorf("the answer is not a %sList", info.Kind)
	}
	// Each item is copied out, so that one kept object does not hold its whole page in memory.
	err = meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		objects = append(objects, item.(object.Object))
		return nil
	})
	return objects, list.(metav1.ListInterface).GetContinue(), err
}

// decodeJSON reads a kind that client-go has no type for. An item that does not fit is reported, and spares the rest.
func (r *reader) decodeJSON(kind object.Kind, body []byte) (objects []object.Object, token string, err error) {
	var list struct {
		Kind     string           `json:"kind"`
		Metadata metav1.ListMeta  `json:"metadata"`
		Items    []jsontext.Value `json:"items"`
	}
	if json.Unmarshal(body, &list) != nil || list.Kind != kind.Info().Kind+"List" {
		return nil, "", fmt.Errorf("the answer is not a list of %s", kind)
	}
	for _, item := range list.Items {
		if item.Kind() == 'n' {
			continue
		}
		obj := kind.Info().New()
		if json.Unmarshal(item, obj) == nil {
			objects = append(objects, obj)
			continue
		}
		var named metav1.PartialObjectMetadata
		_ = json.Unmarshal(item, &named) // the name is only for the report
		// The decoder's own message can quote a value.
		r.reportObject(kind, &named, errors.New("one of its fields has a type that squall does not expect"))
	}
	return objects, list.Metadata.Continue, nil
}

func (r *reader) reportObject(kind object.Kind, obj metav1.Object, err error) {
	cause := fmt.Sprintf("%s: %v", path.Join(obj.GetNamespace(), obj.GetName()), err)
	r.sink.Coverage().Report(object.Problem{Source: kind.String(), Cause: cause, Affects: kind.String()})
}

func (r *reader) store(kind object.Kind, objects []object.Object) {
	for _, obj := range objects {
		if err := r.sink.Add(kind, obj); err != nil {
			r.reportObject(kind, obj, err)
		}
	}
	r.count(len(objects))
}

func (r *reader) count(objects int) {
	if total := r.objects.Add(int64(objects)); r.options.Progress != nil {
		r.options.Progress(int(total))
	}
}
