package finding

// driftDocs are the pages of the rules about Git against the cluster, and the cluster against itself.
var driftDocs = []Doc{
	{
		Rule: DriftHidden, Layer: Data,
		Summary: "What is declared never reached the StatefulSet, its pods or its claims.",
		Why: "Argo CD and Flux compare only the objects that are in Git. An operator may read a size or a setting only when it first makes a database, " +
			"a StatefulSet's claim templates cannot be changed and never resize a claim, and under OnDelete a pod keeps its revision until someone deletes it. " +
			"Each of these shows as Synced and Healthy.",
		Mend: []string{
			"For a size, run squall sts resize, which grows the claims and the template with no restart.",
			"For another immutable field of a StatefulSet, run squall sts recreate.",
			"For pods on an old revision, delete them one at a time, the primary last.",
		},
		Trap: "Syncing again changes nothing, and a forced sync deletes the StatefulSet with its pods.",
	},
	{
		Rule: DriftField, Layer: App,
		Summary: "An object differs from what Git says of it.",
		Why: "A rebuild from Git, or the next release, loses whatever was changed by hand. Argo CD takes no notice of a field that Git never mentions, " +
			"and Flux repairs the objects of a HelmRelease only if drift detection is on.",
		Mend: []string{"If the change is wanted, commit it.", "Otherwise apply Git's version again, and remove by hand the fields that Git never mentions."},
		Trap: "A sync by Argo CD does not remove a field that Git never mentions.",
	},
	{
		Rule: DriftMissing, Layer: App,
		Summary: "Git defines an object that the cluster does not have.",
		Why:     "It was deleted by hand, or applying it fails, or whatever applies it is suspended. A HelmRelease stays Ready when one of its objects is deleted.",
		Mend:    []string{"Apply it again, and read the error if that fails.", "If it is not wanted, remove it from Git."},
	},
	{
		Rule: DriftUnmanaged, Layer: App,
		Summary: "An object in the cluster comes from no source.",
		Why: "Nothing makes it again after a rebuild, and nobody reviews a change to it. " +
			"What controllers and the distribution create is left out, and so is a bound volume.",
		Mend: []string{"Commit its manifest, or its chart and values.", "If it is not wanted, delete it."},
	},
	{
		Rule: DriftDeadPath, Layer: App,
		Summary: "Nothing applies a directory or a file of the repository.",
		Why:     "No Application, Kustomization or kustomization reaches it. People read it as what runs, and their changes to it have no effect.",
		Mend:    []string{"List it in the kustomization above it, or point an Application or a Kustomization at it.", "If it is not wanted, delete it."},
	},
	{
		Rule: VolumeOrphan, Layer: Data,
		Summary: "A volume has outlived what used it.",
		Why: "Kubernetes keeps a claim when its workload is deleted or its StatefulSet is scaled down, and keeps a Retain volume when its claim is deleted. " +
			"It costs space, and a StatefulSet that is scaled up again starts on the old data.",
		Mend: []string{"Make sure that nobody needs the data, or back it up, and then delete the claim or the volume."},
		Trap: "Deleting a Released PersistentVolume with the policy Retain leaves its disk in the storage system.",
	},
}
