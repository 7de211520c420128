package check_test

import (
	"encoding/json"
	"maps"
	"slices"
)

// slot is a member of an object or an element of an array, in decoded JSON.
type slot struct {
	key    string
	value  any
	set    func(any)
	remove func()
}

func slotsOf(value any, set func(any)) (slots []slot) {
	add := func(s slot) { slots = append(append(slots, s), slotsOf(s.value, s.set)...) }
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(slot{key, value[key], func(v any) { value[key] = v }, func() { delete(value, key) }})
		}
	case []any:
		for i := range value {
			add(slot{"", value[i], func(v any) { value[i] = v }, func() { set(slices.Delete(value, i, i+1)) }})
		}
	}
	return slots
}

func clone(value any) (copied any) {
	must(0, json.Unmarshal(must(json.Marshal(value)), &copied))
	return copied
}

// mutate makes an edit for every four bytes. Changing the text instead would nearly always break it, and so test
// only the decoder. These edits keep each value's type, and leave objects that are odd but parseable.
func mutate(objects any, edits []byte) any {
	const mostEdits = 12
	for edit := range slices.Chunk(edits[:min(len(edits)/4, mostEdits)*4], 4) {
		slots := slotsOf(objects, func(v any) { objects = v })
		if len(slots) == 0 {
			break
		}
		s, choice := slots[(int(edit[0])<<8|int(edit[1]))%len(slots)], int(edit[3])
		namesakes := slices.DeleteFunc(slices.Clone(slots), func(other slot) bool { return other.key != s.key })
		other := namesakes[choice%len(namesakes)]
		switch edit[2] % 8 {
		case 0:
			s.remove()
		case 1:
			s.set(nil)
		case 2, 3:
			s.set(clone(other.value))
		case 4:
			// A field of one object, such as an affinity, goes to another of its sort.
			from, _ := other.value.(map[string]any)
			if to, ok := s.value.(map[string]any); ok && from != nil {
				maps.Copy(to, clone(from).(map[string]any))
			}
		default:
			s.set(odd(s.value, choice))
		}
	}
	return objects
}

func odd(value any, choice int) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		numbers := []float64{0, -1, 1, 2, 3, 7, 1<<31 - 1, -1 << 31, 1 << 40, 1 << 62}
		return numbers[choice%len(numbers)]
	case string:
		texts := []string{"", "0", "-1", "100%", "0%", "*", "a", "a/b", "8Ei", "default", "kube-system", "kubernetes.io/hostname", "0001-01-01T00:00:00Z", "9999-01-01T00:00:00Z", value + "-0"}
		return texts[choice%len(texts)]
	case []any:
		if choice%2 == 0 || len(value) == 0 {
			return []any{}
		}
		return append(value, clone(value[choice/2%len(value)]))
	}
	return map[string]any{}
}
