package sim

import (
	"context"
	"time"

	"github.com/squall-k8s/squall/internal/cluster"
)

type eventKind uint8

const (
	detectNodes eventKind = iota
	taintNode
	returnNodes
	repairNodes
	joinNodes
	restartNode
	drainNode
	giveUpDrain
	expireToleration
	requestEviction
	finishPod
	collectPod
	freeLonghornPod
	recreatePod
	startPod
	readyPod
	promoteStandby
	syncStatefulSet
	replaceJobPod
	wakePod
	forceDetach
	runScheduler
)

// event is something due. id is that of a node, pod, workload or volume, as its kind implies.
type event struct {
	at   time.Duration
	seq  uint32
	id   int32
	kind eventKind
}

func (e *event) before(other *event) bool {
	return e.at < other.at || e.at == other.at && e.seq < other.seq
}

// eventQueue is a binary heap. container/heap would allocate for each of the millions of events in a check.
type eventQueue struct {
	heap []event
	seq  uint32
}

func (q *eventQueue) push(e event) {
	q.seq++
	e.seq = q.seq
	q.heap = append(q.heap, e)
	i := len(q.heap) - 1
	for parent := (i - 1) / 2; i > 0 && e.before(&q.heap[parent]); i, parent = parent, (parent-1)/2 {
		q.heap[i] = q.heap[parent]
	}
	q.heap[i] = e
}

func (q *eventQueue) pop() event {
	first, last := q.heap[0], q.heap[len(q.heap)-1]
	q.heap = q.heap[:len(q.heap)-1]
	if len(q.heap) == 0 {
		return first
	}
	i := 0
	for child := 1; child < len(q.heap); i, child = child, 2*child+1 {
		if child+1 < len(q.heap) && q.heap[child+1].before(&q.heap[child]) {
			child++
		}
		if !q.heap[child].before(&last) {
			break
		}
		q.heap[i] = q.heap[child]
	}
	q.heap[i] = last
	return first
}

func after[ID ~int32](s *Simulator, delay time.Duration, kind eventKind, id ID) {
	s.events.push(event{at: s.now + delay, kind: kind, id: int32(id)})
}

func (s *Simulator) handle(ctx context.Context, e event) {
	s.now = e.at
	n, p := cluster.NodeID(e.id), cluster.PodID(e.id)
	if part := s.headless(); part != cluster.None && e.kind.needsControlPlane() {
		await(s, part, e.kind, e.id)
		return
	}
	switch e.kind {
	case finishPod, collectPod, freeLonghornPod:
		if gate := s.firstDown(s.pods[p].class.Gates.Delete); gate != cluster.None && s.pods[p].phase != gone {
			s.hold(p, gate, e.kind)
			return
		}
	}
	switch e.kind {
	case repairNodes:
		s.repairNodes()
	case restartNode:
		s.restartNode()
	case recreatePod:
		s.replace(p)
	case startPod:
		s.start(p)
	case promoteStandby:
		s.promoteStandby(cluster.WorkloadID(e.id))
	case detectNodes:
		s.detectNodes()
	case taintNode:
		s.taintNode(n)
	case returnNodes:
		s.returnNodes()
	case joinNodes:
		s.joinNodes()
	case drainNode:
		s.drainNode(int(e.id))
	case giveUpDrain:
		s.giveUpDrain(int(e.id))
	case expireToleration:
		s.expireToleration(p)
	case requestEviction:
		s.requestEviction(p)
	case finishPod:
		s.remove(p) // its kubelet has confirmed the deletion
	case collectPod:
		s.collectPod(p)
	case freeLonghornPod:
		s.freeLonghornPod(p)
	case readyPod:
		s.readyPod(p)
	case syncStatefulSet:
		s.syncStatefulSet(cluster.WorkloadID(e.id))
	case replaceJobPod:
		s.replaceJobPod(p)
	case wakePod:
		s.wakePod(p)
	case forceDetach:
		s.forceDetach(cluster.VolumeID(e.id))
	case runScheduler:
		s.runScheduler(ctx)
	}
}
