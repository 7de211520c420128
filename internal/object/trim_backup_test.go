package object

import "testing"

// A snapshot is trimmed again when it is read.
func FuzzASecondTrimOfBackupsChangesNothing(f *testing.F) {
	for _, seed := range []string{
		"volumePolicies:\n- conditions: {nfs: {path: /x}, csi: {}, capacity: '1Gi,'}\n  action: {type: skip}",
		"nfs://nas:/backups", "cifs://u:p@nas/share", "nfs://[fd00::1]:/x", "s3://bucket@region/", "http://minio.minio:9000", "a, b,c",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for name, trim := range map[string]func(string) string{"policies": trimPolicies, "target": trimTargetURL, "endpoint": endpointHost, "volumes": volumeNames} {
			if once := trim(text); trim(once) != once {
				t.Errorf("%s: %q gives %q, and then %q", name, text, once, trim(once))
			}
		}
	})
}
