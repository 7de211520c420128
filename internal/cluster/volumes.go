package cluster

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/squall-k8s/squall/internal/memo"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

func (b *builder) addVolumes(c *Class) {
	for i := range c.template.Volumes.Items {
		switch v := &c.template.Volumes.Items[i]; {
		case v.PersistentVolumeClaim != nil:
			b.use(c, b.claim(c.Namespace, v.PersistentVolumeClaim.ClaimName))
		case v.HostPath != nil:
			if c.HostData == "" && holdsData(v.HostPath) && mountedForWriting(c.template.Spec, v.Name) {
				c.HostData = v.HostPath.Path
			}
		case v.NFS != nil:
			b.use(c, b.addVolume("nfs "+c.Namespace+" "+v.Name+" "+v.NFS.Server, func() Volume {
				mounted := b.plainVolume()
				mounted.Namespace, mounted.Name, mounted.server = c.Namespace, v.Name, v.NFS.Server
				return mounted
			}))
		case v.Ephemeral != nil:
			fresh := b.unbound(&corev1.PersistentVolumeClaim{Spec: v.Ephemeral.VolumeClaimTemplate.Spec})
			c.Reachable, c.Doubts = b.intersect(c.Reachable, fresh.Nodes), c.Doubts|fresh.Doubts
			if fresh.Slot != None {
				c.Requests = withOneMore(c.Requests, fresh.Slot)
			}
		default:
			b.useInline(c, &v.VolumeSource)
		}
	}
	c.Doubts |= b.driverDoubts(c)
}

func withOneMore(requests []Request, resource ResourceID) []Request {
	requests = slices.Clone(requests)
	for i := range requests {
		if requests[i].Resource == resource {
			requests[i].Amount++
			return requests
		}
	}
	return append(requests, Request{resource, 1})
}

func (b *builder) use(c *Class, id VolumeID) {
	if slices.Contains(c.Volumes, id) {
		return
	}
	v := &b.Volumes[id]
	c.Volumes, c.Reachable, c.Doubts = append(c.Volumes, id), b.intersect(c.Reachable, v.Nodes), c.Doubts|v.Doubts
	c.countIn(v.Tally)
}

func (b *builder) addVolume(key string, build func() Volume) VolumeID {
	return memo.Get(&b.volumeIDs, key, func() VolumeID {
		v := build()
		v.Tally = b.newTally()
		b.Volumes = append(b.Volumes, v)
		return VolumeID(len(b.Volumes) - 1)
	})
}

func (b *builder) plainVolume() Volume {
	return Volume{Nodes: b.everyNode, Home: None, AttachedTo: None, Slot: None, Attacher: None}
}

func (b *builder) claim(namespace, name string) VolumeID {
	return b.addVolume("claim "+namespace+"/"+name, func() Volume {
		v := b.plainVolume()
		claim := object.Get[*corev1.PersistentVolumeClaim](b.set, object.Claims, namespace, name)
		switch {
		case claim == nil:
			v.Doubts = DoubtVolume
		case claim.Spec.VolumeName == "":
			v = b.unbound(claim)
		default:
			if pv := object.Get[*corev1.PersistentVolume](b.set, object.Volumes, "", claim.Spec.VolumeName); pv != nil {
				v = b.bound(pv)
			} else {
				// Most volumes with this access mode are attached, so expect the bad case.
				v.Exclusive, v.Doubts = singleNode(claim.Spec.AccessModes), DoubtVolume
			}
		}
		// Only its pods keep such a claim alive, and the scheduler places no new pod that names it.
		v.Doubts |= doubtIf(claim != nil && claim.DeletionTimestamp != nil, DoubtNewVolume)
		v.Namespace, v.Name = namespace, name
		v.SingleNode = claim != nil && singleNode(claim.Spec.AccessModes)
		v.SinglePod = claim != nil && slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod)
		return v
	})
}

func (b *builder) findEphemeralVolumes(pods []*object.Pod) {
	b.ephemeralVolumes = map[string]bool{}
	for _, p := range pods {
		for i := range p.Volumes.Items {
			if v := &p.Volumes.Items[i]; v.Ephemeral != nil {
				claim := object.Get[*corev1.PersistentVolumeClaim](b.set, object.Claims, p.Namespace, p.Name+"-"+v.Name)
				if claim != nil && claim.Spec.VolumeName != "" {
					b.ephemeralVolumes[claim.Spec.VolumeName] = true
				}
			}
		}
	}
}

// addFutureUsers comes after addAttachments, which takes a volume to be attached where its users are.
func (b *builder) addFutureUsers() {
	for id := range b.Pods {
		for _, v := range b.Pods[id].Next.Volumes {
			if !slices.Contains(b.Pods[id].Class.Volumes, v) {
				b.Volumes[v].Users = append(b.Volumes[v].Users, PodID(id))
			}
		}
	}
}

// addIdleClaims adds the claims that no pod uses. Their data can be lost all the same.
func (b *builder) addIdleClaims() {
	for _, claim := range object.All[*corev1.PersistentVolumeClaim](b.set, object.Claims) {
		if !b.ephemeralVolumes[claim.Spec.VolumeName] {
			b.claim(claim.Namespace, claim.Name)
		}
	}
}

// singleNode is the opposite of IsMultiAttachAllowed in pkg/volume/util.
func singleNode(modes []corev1.PersistentVolumeAccessMode) bool {
	return len(modes) > 0 && !slices.Contains(modes, corev1.ReadWriteMany) && !slices.Contains(modes, corev1.ReadOnlyMany)
}

func (b *builder) bound(pv *corev1.PersistentVolume) Volume {
	v := b.plainVolume()
	v.Nodes = b.reach(pv)
	disk := diskOf(&pv.Spec.PersistentVolumeSource)
	scope := b.driverProfile(disk.driver).Scope
	v.Home = b.home(pv, v.Nodes, scope)
	v.HostPath = v.Home == None && pv.Spec.HostPath != nil && pv.Spec.NodeAffinity == nil && holdsData(pv.Spec.HostPath)
	attaches, doubts := b.attaches(disk)
	v.Exclusive = attaches && singleNode(pv.Spec.AccessModes)
	v.Longhorn = disk.driver == longhornDriver
	if v.Home == None { // a pod that cannot move is safe from every doubt about moving
		v.Doubts = doubtIf(v.Exclusive, doubts) | doubtIf(attaches, b.limitDoubts(disk.driver))
	}
	v.Slot, v.driver, v.handle, v.server, v.attaches = b.slot(disk.driver), disk.driver, disk.handle, object.VolumeServer(pv), attaches
	if v.Longhorn {
		v.Copies, b.longhornVolumes = b.replicaNodes[disk.handle], append(b.longhornVolumes, VolumeID(len(b.Volumes)))
	}
	if v.Home != None {
		v.Copies = []NodeID{v.Home}
	}
	if scope == profile.Replicated && pv.Spec.CSI != nil && len(v.Copies) == 0 {
		v.Unlocated = 2 // the least that deserves the name
		if stated, err := strconv.Atoi(pv.Spec.CSI.VolumeAttributes[object.ReplicasAttribute]); err == nil {
			v.Unlocated = max(stated, 1)
		}
	}
	b.volumesByPV[pv.Name] = VolumeID(len(b.Volumes))
	return v
}

// reach mirrors the VolumeBinding and VolumeZone plugins for a bound volume.
func (b *builder) reach(pv *corev1.PersistentVolume) NodeSet {
	nodes := b.everyNode
	if affinity := pv.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		nodes = b.selectNodes(affinity.Required.NodeSelectorTerms...)
	}
	for _, key := range slices.Sorted(maps.Keys(currentZoneLabel)) {
		value := pv.Labels[key]
		if value == "" {
			continue
		}
		values := strings.Split(value, "__") // a regional disk lists its zones so
		inNoZone, renamed := corev1.NodeSelectorTerm{}, labelIn(currentZoneLabel[key], values...)
		for _, other := range slices.Sorted(maps.Keys(currentZoneLabel)) {
			absent := corev1.NodeSelectorRequirement{Key: other, Operator: corev1.NodeSelectorOpDoesNotExist}
			inNoZone.MatchExpressions = append(inNoZone.MatchExpressions, absent)
			if other == key {
				renamed.MatchExpressions = append(renamed.MatchExpressions, absent)
			}
		}
		nodes = b.intersect(nodes, b.selectNodes(labelIn(key, values...), renamed, inNoZone))
	}
	return nodes
}

// currentZoneLabel maps each label that ties a volume to a place to its present name.
var currentZoneLabel = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelTopologyZone:            corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion:          corev1.LabelTopologyRegion,
}

// home returns the node whose own disk holds a volume. A network disk in a zone of one node has none.
func (b *builder) home(pv *corev1.PersistentVolume, nodes NodeSet, scope profile.Scope) NodeID {
	if pv.Spec.NodeAffinity == nil || pv.Spec.NodeAffinity.Required == nil || nodes.Count() > 2 {
		return None
	}
	home := NodeID(None)
	for n := range nodes.All() {
		if int(n) < b.NodeCount {
			if home != None {
				return None
			}
			home = n
		}
	}
	if home == None || pv.Spec.Local != nil || pv.Spec.HostPath != nil || scope == profile.NodeLocal {
		return home
	}
	for _, term := range pv.Spec.NodeAffinity.Required.NodeSelectorTerms {
		if len(term.MatchFields) > 0 || slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			return namesNode(r.Key, &b.Nodes[home])
		}) {
			return home
		}
	}
	return None
}

// unbound describes the volume that a claim will get once its pod has a node.
func (b *builder) unbound(claim *corev1.PersistentVolumeClaim) Volume {
	v := b.plainVolume()
	className := volumehelper.GetPersistentVolumeClaimClass(claim)
	if !volumehelper.PersistentVolumeClaimHasClass(claim) {
		className = b.defaultClass
	}
	class := object.Get[*storagev1.StorageClass](b.set, object.StorageClasses, "", className)
	if class == nil || class.Provisioner == volumehelper.NotSupportedProvisioner {
		v.Doubts = DoubtNewVolume
		if b.coverage.Listed(object.Volumes) && b.coverage.Listed(object.StorageClasses) {
			v.Nodes = b.freeVolumeNodes(className)
		}
		return v
	}
	if terms := AllowedTerms(class); len(terms) > 0 {
		v.Nodes = b.selectNodes(terms...)
	}
	provisioner := cmp.Or(migratedProvisioners[class.Provisioner], class.Provisioner)
	driver := object.Get[*storagev1.CSIDriver](b.set, object.CSIDrivers, "", provisioner)
	v.Doubts = doubtIf(driver != nil && driver.Spec.StorageCapacity != nil && *driver.Spec.StorageCapacity, DoubtNewVolume)
	v.Slot = b.slot(provisioner)
	return v
}

// AllowedTerms returns a class's allowedTopologies as the terms of a node selector.
func AllowedTerms(class *storagev1.StorageClass) (terms []corev1.NodeSelectorTerm) {
	for _, allowed := range class.AllowedTopologies {
		var term corev1.NodeSelectorTerm
		for _, r := range allowed.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions, labelIn(r.Key, r.Values...).MatchExpressions...)
		}
		terms = append(terms, term)
	}
	return terms
}

// freeVolumeNodes returns the nodes that can reach an unclaimed volume of a class that makes none itself.
func (b *builder) freeVolumeNodes(className string) NodeSet {
	return memo.Get(&b.freeVolumes, className, func() NodeSet {
		nodes := NewNodeSet(len(b.Nodes))
		for _, pv := range object.All[*corev1.PersistentVolume](b.set, object.Volumes) {
			if pv.Status.Phase == corev1.VolumeAvailable && volumehelper.GetPersistentVolumeClass(pv) == className {
				for n := range b.reach(pv).All() {
					nodes.Add(n)
				}
			}
		}
		return nodes
	})
}

// useInline adds a disk that the pod names itself, and mirrors the VolumeRestrictions plugin: pods may
// share such a disk on one node only if all of them only read it.
func (b *builder) useInline(c *Class, source *corev1.VolumeSource) {
	disk, readOnly := inlineDiskOf(source)
	name := disk.driver + " " + disk.handle
	b.use(c, b.addVolume("disk "+name, func() Volume {
		v := b.plainVolume()
		// Nothing in the cluster says which zone the disk is in.
		v.Name, v.Slot, v.Exclusive, v.Doubts = disk.handle, b.slot(disk.driver), !readOnly, DoubtVolume
		return v
	}))
	if source.AzureDisk != nil || source.Cinder != nil {
		return
	}
	users, writers := b.namedTally("disk "+name), b.namedTally("written disk "+name)
	c.countIn(users)
	if readOnly {
		c.Disks = append(c.Disks, writers)
	} else {
		c.countIn(writers)
		c.Disks = append(c.Disks, users)
	}
}

// systemPaths belong to the machine: every node has its own, and a pod loses nothing by moving.
var systemPaths = []string{
	"/boot", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run", "/sys", "/tmp", "/usr", "/bin", "/sbin", "/opt/cni",
	"/var/cache", "/var/log", "/var/run", "/var/tmp", "/var/lib/cni", "/var/lib/calico", "/var/lib/containerd",
	"/var/lib/containers", "/var/lib/csi", "/var/lib/docker", "/var/lib/kubelet", "/var/lib/rancher/k3s/agent",
}

func holdsData(source *corev1.HostPathVolumeSource) bool {
	if t := source.Type; t != nil && *t != corev1.HostPathUnset && *t != corev1.HostPathDirectory && *t != corev1.HostPathDirectoryOrCreate {
		return false
	}
	dir := path.Clean(source.Path)
	return dir != "/" && !slices.ContainsFunc(systemPaths, func(system string) bool {
		return strings.HasPrefix(dir+"/", system+"/")
	})
}

func mountedForWriting(spec *corev1.PodSpec, volume string) bool {
	for i := range spec.Containers {
		if slices.ContainsFunc(spec.Containers[i].VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume && !m.ReadOnly }) {
			return true
		}
	}
	return false
}
