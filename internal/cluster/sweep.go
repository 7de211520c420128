package cluster

// Sweep arranges distinct pods, all below some ID, for work that comes out the same in any order. If they are many,
// it puts them in order of ID, so that the work goes through memory once instead of all over it.
func Sweep(pods []PodID, below int) {
	if len(pods) < max(below/16, 1024) {
		return
	}
	listed := make([]bool, below)
	for _, id := range pods {
		listed[id] = true
	}
	next := 0
	for id := range listed {
		if listed[id] {
			pods[next] = PodID(id)
			next++
		}
	}
}
