package cluster

import (
	"testing"
	"time"
)

func TestEvictAfter(t *testing.T) {
	const unreachable = "key: node.kubernetes.io/unreachable, operator: Exists"
	seconds := func(n string) string {
		return "{" + unreachable + ", effect: NoExecute, tolerationSeconds: " + n + "},"
	}
	for _, test := range []struct {
		name, tolerations string
		marks             Marks
		want              time.Duration
	}{
		{"no toleration", "", UnreachableNoExecute, 0},
		{"no NoExecute taint", "", UnreachableNoSchedule | Cordoned, Never},
		{"seconds", seconds("30"), UnreachableNoExecute, 30 * time.Second},
		{"negative seconds", seconds("-1"), UnreachableNoExecute, 0},
		{"the first match counts", seconds("300") + seconds("30"), UnreachableNoExecute, 5 * time.Minute},
		{"everything", "{operator: Exists}", UnreachableNoExecute | OutOfService, Never},
		{"the wrong effect", "{" + unreachable + ", effect: NoSchedule}", UnreachableNoExecute, 0},
		{"the soonest taint counts", seconds("300"), UnreachableNoExecute | OutOfService, 0},
	} {
		c := buildZoned(t, pod("p", "", "tolerations: ["+test.tolerations+"]"))
		expect(t, test.name, c.Pods[0].Class.EvictAfter(test.marks), test.want)
	}
}
