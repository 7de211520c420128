// Package memo keeps results in a map that may still be nil.
package memo

// Get returns the value for key, computing it the first time. compute may use the cache too.
func Get[K comparable, V any](cache *map[K]V, key K, compute func() V) V {
	value, ok := (*cache)[key]
	if !ok {
		if value = compute(); *cache == nil {
			*cache = map[K]V{}
		}
		(*cache)[key] = value
	}
	return value
}
