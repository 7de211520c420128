package handbook

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// movable leaves out raw block volumes, which have no files to copy.
func (b *book) movable(a *app) []*claim {
	return slices.DeleteFunc(slices.Clone(a.claims), func(c *claim) bool {
		return !c.bound() || c.api.Spec.VolumeMode != nil || !c.pinned() && (c.class == nil || b.mayGrow(c))
	})
}

func (b *book) canMove(a *app) bool {
	return a.IsService() && (a.operator != nil || a.plain(object.Deployments, object.StatefulSets)) && len(b.movable(a)) > 0
}

// destinations returns the classes that a claim could move to, with the likeliest first.
func (b *book) destinations(claims []*claim) []*storagev1.StorageClass {
	scope := func(class *storagev1.StorageClass) profile.Scope {
		return b.Survey.Profiles.Driver(class.Provisioner).Scope
	}
	classes := slices.DeleteFunc(object.All[*storagev1.StorageClass](b.Objects, object.StorageClasses), func(class *storagev1.StorageClass) bool {
		return scope(class) == profile.NodeLocal || class.Provisioner == "kubernetes.io/no-provisioner" || claims[0].pinned() && class.Name == claims[0].className()
	})
	rank := func(class *storagev1.StorageClass) string {
		shared := scope(class) == profile.Shared
		return choose(!claims[0].SingleNode && !shared && class.Name != claims[0].className(), "1", "0") + choose(class.AllowVolumeExpansion != nil && *class.AllowVolumeExpansion, "0", "1") +
			choose(shared, "1", "0") + choose(class.Annotations[object.DefaultClassAnnotation] == "true", "0", "1")
	}
	slices.SortStableFunc(classes, func(x, y *storagev1.StorageClass) int { return cmp.Compare(rank(x), rank(y)) })
	return classes
}

func (b *book) move(a *app) *runbook {
	claims, r := b.movable(a), new(runbook)
	classes, class := b.destinations(claims), "NAME-OF-THE-NEW-CLASS"
	r.first(b.claimTable(claims[:min(len(claims), 20)], false))
	r.need("A network disk follows its pod to another node, and suits databases. Shared storage serves several pods at once, and suits plain files. For object storage, see the end of this page.")
	if len(classes) == 0 {
		r.first(page.Warn("no class of network or shared storage was read. Install one first, and put its name in the commands."))
	} else {
		class = classes[0].Name
		r.need("The commands use the class %s. The choices are: %s.", code(class), some(classes, 8, func(c *storagev1.StorageClass) text { return say("%s (%s)", code(c.Name), say(b.classKind(c))) }))
	}
	r.afterTitle, r.after = "To object storage instead", objectStorageAdvice()
	if a.operator != nil {
		b.moveByOperator(r, a, claims, class)
		return r
	}
	r.first(page.Warn("it is down while the data is copied. Have a fresh backup."), b.sharedClaims(a, claims))
	var copies, copied, swaps, bound []string
	for _, c := range claims {
		fresh, pod := subject{"pvc", c.Namespace, c.Name + "-new"}, subject{"pod", c.Namespace, "copy-" + c.Name}
		copies = append(copies, manifest(slices.Concat(claimManifest(c, fresh.name, class, true), []string{"---"}, b.copyManifest(c, pod.name, fresh.name))...)...)
		copied, bound = append(copied, pod.await(".status.phase", "Succeeded", "12h")), append(bound, c.subject().await(".status.phase", "Bound", "2m"))
		create := manifest(claimManifest(c, c.Name, class, true)...)
		swaps = slices.Concat(swaps, chain("volume=$("+fresh.field(".spec.volumeName")+")", `kubectl patch "pv/${volume:?}" --type merge -p `+quote(retain),
			pod.kubectl("delete", fresh.word(), c.subject().word()), `kubectl patch "pv/$volume" --type merge -p `+quote(reserve(c)), create[0]), create[1:])
	}
	r.then(retainVolumes(claims))
	r.then(b.pause(a.deployer)...)
	r.then(b.stop(a),
		newStep("Copy the data").says("A pod mounts the old claim and a new one, copies, and compares. It runs as root, so as to keep the files' owners.").runs(copies...).
			until(say("each copy succeeds. If one fails, `kubectl logs` says why."), copied...),
		newStep("Give the new volume the old claim's name").says("The application then needs no change. The new volume is set to `Retain`, and stays so.").runs(swaps...).until(say("each claim is bound."), bound...),
		b.start(a),
		newStep("Write the new class down").says("Set the class and the size wherever the claim is defined, as neither can be patched back.%s", when(a.templateOf(claims[0]) != "",
			" Apply a StatefulSet's new claim template with %s, which restarts no pod.", code(b.Style.Program+" sts recreate -f FILE"))).
			says("A claim that Helm installed needs its `meta.helm.sh` annotations again. Delete the old volumes once you are sure: %s.", some(claims, 8, func(c *claim) text { return code(c.api.Spec.VolumeName) })).
			until(say("no finding ties it to a node any more."), words(b.Style.Program, "check", inNamespace(a.Namespace))))
	r.then(b.resume(a.deployer)...)
	r.undo(b.pause(a.deployer)...)
	r.undo(b.stop(a), b.rebindOld(claims), b.start(a))
	r.undo(b.resume(a.deployer)...)
	return r
}

func (b *book) moveByOperator(r *runbook, a *app, claims []*claim, class string) {
	r.need("An operator owns these claims, and would fight a copy by hand. Most operators cannot change the class of a claim that exists, so the data moves by the application's own means.")
	r.then(retainVolumes(claims),
		newStep("Make a second one on the new class").says("Copy the resource under a new name, with the class %s%s. Fill it from a backup, or as a replica of the first.", code(class), when(a.Profile.StorageField != "", " beside %s", code(a.Profile.StorageField))).
			runs(a.resource().kubectl("get", "-o yaml")).until(say("its claims are bound on the new class, and it has the same data."), words("kubectl get pvc", inNamespace(a.Namespace))),
		newStep("Switch over").says("Stop writes, let the new one catch up, and point its callers at it%s. Keep the old one until you are sure.", when(len(b.clients(a)) > 0, ": %s", b.neededBy(a, 8))).
			until(say("the callers work, and the old one has no connections.")))
	r.undo(newStep("Point the callers back").says("The old one is untouched. What was written to the new one since has to be carried over.").until(say("the old one has all its pods."), b.awaitWhole(a)))
}

func objectStorageAdvice() []page.Block {
	return []page.Block{page.P("This works only if the application can keep its files in a bucket, as registries, wikis and many others can. Never put a database's files on a mounted bucket."), page.List{
		say("Make a bucket outside the cluster, with versioning, and credentials for it alone. **Check:** you can write and read a file with them."),
		say("Copy the files in with the application's own migration tool, or `rclone copy`. Stop the application, and copy once more. **Check:** `rclone check` finds no difference."),
		say("Point the application at the bucket, take the volume out of its pods, and start it. **Check:** it serves an old file, and a new one appears in the bucket."),
		say("The way back is to mount the claim again, so keep it until you are sure."),
	}}
}

// claimManifest doubles the size of a claim that moves because it cannot grow.
func claimManifest(c *claim, name, class string, moved bool) []string {
	quantity := c.size()
	size, modes, labels := quantity.String(), []string{}, []string{}
	if moved && !c.pinned() {
		size = twice([]*claim{c})
	} else if asked, ok := c.api.Spec.Resources.Requests[corev1.ResourceStorage]; ok && !moved {
		size = asked.String()
	}
	for _, mode := range c.api.Spec.AccessModes {
		modes = append(modes, yamlText(string(mode)))
	}
	for _, key := range slices.Sorted(maps.Keys(c.api.Labels)) {
		if name == c.Name {
			labels = append(labels, yamlText(key)+": "+yamlText(c.api.Labels[key]))
		}
	}
	return []string{
		"apiVersion: v1", "kind: PersistentVolumeClaim",
		"metadata: {namespace: " + yamlText(c.Namespace) + ", name: " + yamlText(name) + choose(len(labels) == 0, "", ", labels: {"+strings.Join(labels, ", ")+"}") + "}",
		"spec:", "  storageClassName: " + yamlText(class), "  accessModes: [" + strings.Join(modes, ", ") + "]", "  resources: {requests: {storage: " + yamlText(choose(quantity.IsZero(), "1Gi", size)) + "}}",
	}
}

func (b *book) copyManifest(c *claim, name, fresh string) []string {
	lines := []string{"apiVersion: v1", "kind: Pod", "metadata: {namespace: " + yamlText(c.Namespace) + ", name: " + yamlText(name) + "}", "spec:", "  restartPolicy: Never", "  tolerations: [{operator: Exists, effect: NoSchedule}]"}
	if c.HostPath && len(c.Users) > 0 && b.c.Pods[c.Users[0]].Node != cluster.None { // nothing else would lead it to the data
		lines = append(lines, "  nodeSelector: {kubernetes.io/hostname: "+yamlText(b.c.Nodes[b.c.Pods[c.Users[0]].Node].Labels[corev1.LabelHostname])+"}")
	}
	return append(lines, "  containers:", "  - name: copy", "    image: debian:stable-slim", `    command: [sh, -c, "cp -a /old/. /new/ && diff -r --no-dereference -x lost+found /old /new && sync"]`,
		"    volumeMounts: [{name: old, mountPath: /old, readOnly: true}, {name: new, mountPath: /new}]", "  volumes:",
		"  - {name: old, persistentVolumeClaim: {claimName: "+yamlText(c.Name)+"}}", "  - {name: new, persistentVolumeClaim: {claimName: "+yamlText(fresh)+"}}")
}
