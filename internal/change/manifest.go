package change

import (
	"encoding/json"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// restartMark is what kubectl rollout restart leaves in a pod template. No manifest has it, and kubectl apply keeps it.
const restartMark = "kubectl.kubernetes.io/restartedAt"

// set is a StatefulSet as a server returned it. The typed view is only read. What is written comes from whole,
// which keeps the fields that a newer server has and our types lack.
type set struct {
	appsv1.StatefulSet
	whole *unstructured.Unstructured
}

func setOf(whole *unstructured.Unstructured) (*set, error) {
	s := &set{whole: whole}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(whole.Object, &s.StatefulSet); err != nil {
		return nil, fmt.Errorf("decode statefulset %s: %w", whole.GetName(), err)
	}
	return s, nil
}

// ordinals returns the range of ordinals that have pods, without its end.
func (s *set) ordinals() (start, end int) {
	if s.Spec.Ordinals != nil {
		start = int(s.Spec.Ordinals.Start)
	}
	return start, start + int(ptr.Deref(s.Spec.Replicas, 1))
}

func (s *set) templateNames() (names []string) {
	for i := range s.Spec.VolumeClaimTemplates {
		names = append(names, s.Spec.VolumeClaimTemplates[i].Name)
	}
	return names
}

func (s *set) template(name string) *corev1.PersistentVolumeClaim {
	for i := range s.Spec.VolumeClaimTemplates {
		if s.Spec.VolumeClaimTemplates[i].Name == name {
			return &s.Spec.VolumeClaimTemplates[i]
		}
	}
	return nil
}

// creatable returns a copy without what the server fills in. Labels, annotations and owners stay, since Helm, Argo CD,
// Flux and operators know their objects by them.
func creatable(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	delete(object.Object, "status")
	for _, field := range []string{
		"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink",
	} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	return object
}

// resized returns the live object with one size changed, there and in kubectl's record of what it applied.
func resized(live *set, template string, size resource.Quantity) *unstructured.Unstructured {
	object := creatable(live.whole)
	setSize(object.Object, template, size)
	var applied unstructured.Unstructured
	if applied.UnmarshalJSON([]byte(live.Annotations[corev1.LastAppliedConfigAnnotation])) == nil {
		setSize(applied.Object, template, size)
		recordApplied(object, &applied)
	}
	return object
}

func setSize(object map[string]any, name string, size resource.Quantity) {
	templates, _ := valueAt(object, "spec", "volumeClaimTemplates").([]any)
	for _, item := range templates {
		if template, ok := item.(map[string]any); ok && valueAt(template, "metadata", "name") == name {
			_ = unstructured.SetNestedField(template, size.String(), "spec", "resources", "requests", "storage") // the server accepted this shape
		}
	}
}

func recordApplied(object, applied *unstructured.Unstructured) {
	applied = creatable(applied)
	unstructured.RemoveNestedField(applied.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	text, _ := json.Marshal(applied.Object) // it was decoded from JSON
	object.SetAnnotations(overlaid(object.GetAnnotations(), map[string]string{corev1.LastAppliedConfigAnnotation: string(text) + "\n"}))
}

// fromFile returns the file's spec under the live object's metadata. Like kubectl apply, it keeps what others have
// set and no manifest states: the mark of a restart, and a count that is left out or that an autoscaler decides.
func fromFile(live *set, file *unstructured.Unstructured, autoscaled bool) (object *unstructured.Unstructured, notes []Reason) {
	object = creatable(file)
	object.Object["metadata"] = creatable(live.whole).Object["metadata"]
	object.SetLabels(overlaid(live.Labels, file.GetLabels()))
	object.SetAnnotations(overlaid(live.Annotations, file.GetAnnotations()))
	if _, applied := live.Annotations[corev1.LastAppliedConfigAnnotation]; applied {
		recordApplied(object, file)
	}

	path := []string{"spec", "template", "metadata", "annotations"}
	if at, marked := live.Spec.Template.Annotations[restartMark]; marked && valueAt(object.Object, append(path, restartMark)...) == nil {
		if valueAt(object.Object, path...) == nil {
			unstructured.RemoveNestedField(object.Object, path...) // it may be written as null
		}
		if unstructured.SetNestedField(object.Object, at, append(path, restartMark)...) == nil {
			notes = append(notes, Reason{Cause: KeptRestartMark})
		}
	}
	running := int64(ptr.Deref(live.Spec.Replicas, 1))
	if stated := valueAt(object.Object, "spec", "replicas"); stated == nil || autoscaled && stated != running {
		if unstructured.SetNestedField(object.Object, running, "spec", "replicas") == nil && stated != nil {
			notes = append(notes, Reason{Cause: KeptReplicas, Have: fmt.Sprint(running), Want: fmt.Sprint(stated)})
		}
	}
	return object, notes
}

func overlaid(under, over map[string]string) map[string]string {
	if len(under)+len(over) == 0 {
		return nil
	}
	both := map[string]string{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

// valueAt returns nil for what is not there.
func valueAt(object map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	return value
}

func textAt(object map[string]any, path ...string) string {
	text, _ := valueAt(object, path...).(string)
	return text
}

// objectsAt and textsAt return the items of a list that are of their type.
func objectsAt(object map[string]any, path ...string) []map[string]any {
	return itemsOf[map[string]any](valueAt(object, path...))
}

func textsAt(object map[string]any, path ...string) []string {
	return itemsOf[string](valueAt(object, path...))
}

func itemsOf[T string | map[string]any](list any) (items []T) {
	all, _ := list.([]any)
	for _, item := range all {
		if typed, ok := item.(T); ok {
			items = append(items, typed)
		}
	}
	return items
}
