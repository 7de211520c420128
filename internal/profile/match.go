package profile

import (
	"slices"
	"strings"
)

// AnyValue, as the value of a label in a Match, asks only that the label is there.
const AnyValue = "*"

// Match finds pods that have all of its labels and, if it lists images, run one of them.
type Match struct {
	// Images are paths with no registry or tag. Each matches the end of an image's path, in whole segments.
	Images []string          `yaml:"images"`
	Labels map[string]string `yaml:"labels"`
}

// Matches finds the pods that any of its members does.
type Matches []Match

// Pod is what a Match looks at.
type Pod struct {
	Labels map[string]string
	// Images holds the ImagePath of each container.
	Images []string
}

// ImagePath returns an image's name without its tag and digest.
func ImagePath(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}

// Match reports whether any member finds the pod.
func (ms Matches) Match(pod Pod) bool {
	return slices.ContainsFunc(ms, func(m Match) bool { return m.runs(pod.Images) && m.labels(pod.Labels) })
}

func (m Match) labels(labels map[string]string) bool {
	for key, want := range m.Labels {
		if value, ok := labels[key]; !ok || want != AnyValue && value != want {
			return false
		}
	}
	return true
}

func (m Match) runs(images []string) bool {
	for _, want := range m.Images {
		for _, image := range images {
			if prefix, ok := strings.CutSuffix(image, want); ok && (prefix == "" || prefix[len(prefix)-1] == '/') {
				return true
			}
		}
	}
	return len(m.Images) == 0
}

// OperatorFor returns the profile of a resource or of one of its pools, or nil.
func (s *Set) OperatorFor(group, kind string) *Operator {
	for i := range s.Operators {
		o := &s.Operators[i]
		if o.Group == group && (o.Kind == kind || slices.ContainsFunc(o.Makes.Pods, func(g PodGroup) bool { return g.From == kind })) {
			return o
		}
	}
	return nil
}

// OperatorOf returns the operator that a pod belongs to, the name of its resource, and its part. The owner is the
// custom resource that owns the pod or its controller. The operator is nil if no profile knows the pod.
func (s *Set) OperatorOf(pod Pod, ownerAPIVersion, ownerKind, ownerName string) (*Operator, string, *Part) {
	ownerGroup, _, _ := strings.Cut(ownerAPIVersion, "/")
	for i := range s.Operators {
		operator, name := &s.Operators[i], ownerName
		if operator.Kind != ownerKind || operator.Group != ownerGroup {
			if name = pod.Labels[operator.NameLabel]; name == "" || !operator.Marks.Match(pod) {
				continue
			}
		}
		if at := slices.IndexFunc(operator.Parts, func(part Part) bool { return len(part.Pods) == 0 || part.Pods.Match(pod) }); at >= 0 {
			return operator, name, &operator.Parts[at]
		}
	}
	return nil, "", nil
}
