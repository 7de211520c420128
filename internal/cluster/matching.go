package cluster

import (
	"path"
	"slices"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/profile"
)

// lookIndex narrows the search for the workloads that a profile finds. The profile decides.
type lookIndex struct {
	// byImage goes by the last segment of an image's path.
	byImage map[string][]WorkloadID
	// byLabel holds, for each key that has been asked for, the workloads with each value and with profile.AnyValue.
	byLabel map[string]map[string][]WorkloadID
}

// matching returns the workloads whose pods a profile finds. A Job only lends an image for a while.
func (b *builder) matching(matches profile.Matches) (found []WorkloadID) {
	for _, match := range matches {
		found = append(found, b.mayMatch(match)...)
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(id WorkloadID) bool { return b.Workloads[id].Style == Batch || !matches.Match(b.looks[id]) })
}

func (b *builder) mayMatch(match profile.Match) (ids []WorkloadID) {
	if len(match.Images) > 0 {
		for _, image := range match.Images {
			ids = append(ids, b.running(path.Base(image))...)
		}
		return ids
	}
	for key, value := range match.Labels { // any one will do, as it must have them all
		return b.labelled(key)[value]
	}
	for id := range b.looks {
		ids = append(ids, WorkloadID(id))
	}
	return ids
}

func (b *builder) running(image string) []WorkloadID {
	if b.byImage == nil {
		b.byImage = map[string][]WorkloadID{}
		for id := range b.looks {
			for _, each := range b.looks[id].Images {
				b.byImage[path.Base(each)] = append(b.byImage[path.Base(each)], WorkloadID(id))
			}
		}
	}
	return b.byImage[image]
}

func (b *builder) labelled(key string) map[string][]WorkloadID {
	return memo.Get(&b.byLabel, key, func() map[string][]WorkloadID {
		byValue := map[string][]WorkloadID{}
		for id := range b.looks {
			if value, ok := b.looks[id].Labels[key]; ok {
				byValue[value], byValue[profile.AnyValue] = append(byValue[value], WorkloadID(id)), append(byValue[profile.AnyValue], WorkloadID(id))
			}
		}
		return byValue
	})
}
