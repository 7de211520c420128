package cluster

import "testing"

func TestSparesHaveNamesOfTheirOwn(t *testing.T) {
	c := build(t, node("a", ""), node("a-new", ""))
	names := map[string]bool{}
	for _, n := range c.Nodes {
		names[n.Labels["kubernetes.io/hostname"]] = true
	}
	expect(t, "distinct hostnames", len(names), 4)
}

func TestNodeLocalVolumeStaysWithItsMachine(t *testing.T) {
	for _, id := range []string{"n1", "n1.example.com"} {
		c := build(t,
			manifest("v1", "Node", "n1.example.com", "labels: {kubernetes.io/hostname: n1, openebs.io/nodeid: "+id+"}", ""),
			claim("data", "volumeName: pv"), volume("pv", "", csiDisk+pinnedBy("openebs.io/nodeid", id)))
		expect(t, "home by "+id, c.Volumes[0].Home, 0)
		expect(t, "reach of the spare by "+id, c.Volumes[0].Nodes.Has(c.Spare(0)), false)
	}
}
