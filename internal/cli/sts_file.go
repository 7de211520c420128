package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/squall-k8s/squall/internal/source/dump"
	"github.com/squall-k8s/squall/internal/source/render"
	"github.com/squall-k8s/squall/internal/userfile"
)

// readStatefulSet returns the one StatefulSet in a file that has the namespace and the name, where those are not empty.
func (a *app) readStatefulSet(ctx context.Context, path, namespace, name string) (*unstructured.Unstructured, error) {
	var text []byte
	var err error
	if path != dump.Stdin {
		if _, err := os.Stat(path); err != nil {
			return nil, userfile.Unreadable(path, err)
		}
		text, err = render.ReadFile(path)
	} else if text, err = io.ReadAll(io.LimitReader(a.In, dump.MaxObjectBytes+1)); len(text) > dump.MaxObjectBytes {
		err = fmt.Errorf("standard input is larger than %d MiB", dump.MaxObjectBytes>>20)
	} else {
		path = "standard input"
	}
	if err != nil {
		return nil, err
	}
	file := dump.Parse(ctx, path, text)
	if len(file.Problems) > 0 {
		return nil, errors.New(strings.Join(problemLines(file.Problems), "\n"))
	}
	var found []dump.Document
	var others []string
	for _, d := range file.Documents {
		if d.Kind != "StatefulSet" || d.APIVersion != appsv1.SchemeGroupVersion.String() {
			continue
		}
		if others = append(others, d.String()); cmp.Or(name, d.Name) == d.Name && (namespace == "" || cmp.Or(d.Namespace, namespace) == namespace) {
			found = append(found, d)
		}
	}
	switch {
	case len(others) == 0:
		return nil, fmt.Errorf("%s holds no StatefulSet of apps/v1", path)
	case len(found) == 0:
		return nil, fmt.Errorf("%s holds no StatefulSet %s/%s, only %s", path, cmp.Or(namespace, "*"), cmp.Or(name, "*"), strings.Join(others, ", "))
	case len(found) > 1:
		return nil, fmt.Errorf("%s holds %s\nsay which with NAME and -n", path, strings.Join(others, ", "))
	}
	d, whole := found[0], new(unstructured.Unstructured)
	// Unlike those of the API server, this error quotes no value.
	if err = d.Decode(new(appsv1.StatefulSet)); err == nil && len(validation.IsDNS1123Subdomain(d.Name)) > 0 {
		err = errors.New("it has no valid name")
	} else if err == nil && whole.UnmarshalJSON(d.JSON) != nil {
		err = errors.New("it is not valid JSON")
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %s: %w", path, d.Origin.Line, d, err)
	}
	return whole, nil
}
