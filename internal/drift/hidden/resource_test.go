package hidden

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"sigs.k8s.io/yaml"

	"github.com/squall-k8s/squall/internal/object"
	"github.com/squall-k8s/squall/internal/profile"
)

// check and snapshots see only what Trim keeps of a resource, and must find in it all that the profile maps.
func TestTrimKeepsWhatEachOperatorStates(t *testing.T) {
	const claim = "{storageClassName: fast, resources: {requests: {storage: 7Gi}}}"
	const opstree = "storage: {volumeClaimTemplate: {spec: $}}"
	profiles := profile.Set{}.WithBuiltIn()
	for kind, spec := range map[object.Kind]string{
		object.InnoDBClusters:          "instances: 5, router: {instances: 2}, datadirVolumeClaimTemplate: $, readReplicas: [{name: r, instances: 2, datadirVolumeClaimTemplate: $}]",
		object.XtraDBClusters:          "pxc: {size: 5, volumeSpec: {persistentVolumeClaim: $}}, haproxy: {enabled: true, size: 2}, proxysql: {enabled: true, size: 2, volumeSpec: {persistentVolumeClaim: $}}",
		object.CNPGClusters:            "instances: 5, storage: {size: 7Gi, storageClass: fast}, walStorage: {pvcTemplate: $}, tablespaces: [{name: t, storage: {size: 5G}}]",
		object.ZalandoClusters:         "numberOfInstances: 5, volume: {size: 7Gi, storageClass: fast}",
		object.KafkaNodePools:          "replicas: 5, storage: {type: jbod, volumes: [{id: 1, type: persistent-claim, size: 7Gi, class: fast}]}",
		object.ClickHouseInstallations: "configuration: {clusters: [{name: c, layout: {shardsCount: 2, replicasCount: 2}}]}, templates: {volumeClaimTemplates: [{name: d, spec: $}]}",
		object.EtcdClusters:            "size: 5, pod: {persistentVolumeClaimSpec: $}",
		object.RabbitmqClusters:        "replicas: 5, persistence: {storage: 7Gi, storageClassName: fast}",
		object.Elasticsearches:         "nodeSets: [{name: hot, count: 5, volumeClaimTemplates: [{metadata: {name: d}, spec: $}]}]",
		object.Prometheuses:            "replicas: 5, shards: 2, " + opstree,
		object.Alertmanagers:           "replicas: 5, storage: {volumeClaimTemplate: {metadata: {name: d}, spec: $}}",
		object.Redises:                 opstree,
		object.RedisReplications:       "clusterSize: 5, sentinel: {size: 3}, " + opstree,
		object.RedisClusters:           "clusterSize: 5, redisFollower: {replicas: 2}, " + opstree,
		object.RedisFailovers:          "sentinel: {replicas: 5}, redis: {replicas: 5, storage: {persistentVolumeClaim: {metadata: {name: d}, spec: $}}}",
	} {
		whole, err := yaml.YAMLToJSON([]byte("{metadata: {name: x, labels: {strimzi.io/cluster: k}}, spec: {" + strings.ReplaceAll(spec, "$", claim) + "}}"))
		resource := new(object.OperatorResource)
		if err != nil || json.Unmarshal(whole, resource) != nil {
			t.Fatal(kind, err)
		}
		trimmed, _ := json.Marshal(resource)
		id := kind.ID("default", "x")
		operator := profiles.OperatorFor(id.Group, id.Kind)
		stated := func(text []byte) (words string) {
			for _, g := range groupsOf(operator, id, environment(operator, id, text)) {
				words += fmt.Sprintln(g.name, g.count, g.volumes)
			}
			return words
		}
		if want, got := stated(whole), stated(trimmed); got != want || !strings.Contains(got, "fast") {
			t.Errorf("%s states:\n%sand once trimmed:\n%s", kind, want, got)
		}
	}
}
