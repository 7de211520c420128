package snapshot_test

import (
	"reflect"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/squall-k8s/squall/internal/object"
)

// filler sets the fields of an object by reflection, so that tests cover fields that Kubernetes adds later.
// Each string is "~" and the path of its field: a mark that no trim takes for part of a login.
type filler struct {
	// choose returns a number below n. The highest fills a field, and 0 leaves it out.
	choose func(n int) int
}

func (f filler) object(kind object.Kind) object.Object {
	obj := kind.Info().New()
	f.fill(reflect.ValueOf(obj).Elem(), kind.Info().Kind)
	obj.GetObjectKind().SetGroupVersionKind(kind.Info().GroupVersionKind)
	obj.SetName("x")
	switch o := obj.(type) {
	case *corev1.Pod:
		o.Spec.Containers = append(o.Spec.Containers, corev1.Container{})
		o.Status.Phase = []corev1.PodPhase{corev1.PodFailed, corev1.PodPending, corev1.PodRunning}[f.choose(3)]
		o.Status.Conditions = append(o.Status.Conditions, corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue})
	case *policyv1.PodDisruptionBudget:
		o.Spec.MinAvailable, o.Spec.Selector = nil, []*metav1.LabelSelector{nil, {}}[f.choose(2)]
	case *object.LonghornSetting:
		o.Name = object.LonghornNodeDownSetting
	}
	if kind == object.Leases {
		obj.SetNamespace(metav1.NamespaceSystem)
		obj.SetName(object.ControllerManager)
	}
	return obj
}

func (f filler) fill(v reflect.Value, path string) {
	switch field := v.Addr().Interface().(type) {
	case *resource.Quantity:
		*field = resource.MustParse([]string{"0", "0.5", "1e3", "1024Mi"}[f.choose(4)])
	case *intstr.IntOrString:
		*field = intstr.Parse([]string{"0", "50%"}[f.choose(2)])
	case *metav1.Time:
		field.Time = time.Date(2026, 1, 1+f.choose(9), 0, 0, 0, 0, time.UTC)
	case *object.OperatorSpec:
		field.JSON = []string{"", `{"instances":3,"storage":{"size":"1Gi"}}`}[f.choose(2)]
	case *object.Moment:
		*field = object.Moment(f.choose(3)) * 1e9
	case *metav1.MicroTime, *metav1.FieldsV1:
	default:
		f.fillByKind(v, path)
	}
}

func (f filler) fillByKind(v reflect.Value, path string) {
	if v.Kind() == reflect.Struct {
		for field, value := range v.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() {
				f.fill(value, strings.TrimSuffix(path+"."+name, "."))
			}
		}
		return
	}
	choice := f.choose(3) // absent, empty or filled
	switch {
	case choice == 0:
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), path)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), choice-1, choice-1))
		for i := range v.Len() {
			f.fill(v.Index(i), path)
		}
	case v.Kind() == reflect.Map:
		if v.Set(reflect.MakeMap(v.Type())); choice == 2 {
			value := reflect.New(v.Type().Elem()).Elem()
			f.fill(value, path)
			v.SetMapIndex(reflect.ValueOf("key").Convert(v.Type().Key()), value)
		}
	case v.Kind() == reflect.String:
		v.SetString("~" + path)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(choice))
	}
}
