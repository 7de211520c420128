package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/squall-k8s/squall/internal/profile"
)

func profiles(s *profile.Set) shape {
	return record(
		optional("operators", set(&s.Operators, operator, func(o *profile.Operator) string { return o.Group + "/" + o.Kind }),
			"Custom resources whose operators run pods."),
		optional("software", set(&s.Software, software, func(s *profile.Software) string { return s.Name }),
			"Programs that run as plain StatefulSets."),
		optional("drivers", set(&s.Drivers, driver, func(d *profile.Driver) string { return d.Name }),
			"CSI drivers and other provisioners of volumes."),
		optional("addons", set(&s.Addons, addon, func(a *profile.Addon) string { return string(a.Role) + "/" + a.Name }),
			"Parts of the platform that other workloads rely on."),
	)
}

func operator(o *profile.Operator) shape {
	var recreates bool
	return record(
		required("group", text(&o.Group, checkGroup), "The API group of the custom resource, with no version."),
		required("kind", text(&o.Kind, checkName), "The kind of the custom resource."),
		optional("controller", matches(&o.Controller), "Finds the operator's own pods."),
		optional("marks", matches(&o.Marks), "Finds its pods where the resource owns neither them nor their controller."),
		optional("nameLabel", text(&o.NameLabel, checkLabelKey), "The label of those pods that holds the resource's name."),
		optional("budgetField", text(&o.BudgetField), "The field that switches off the budgets which the operator makes."),
		optional("resize", oneOf(&o.Resize, "answer", profile.ResizesNever, profile.ResizesClaims, profile.ResizesAll, profile.ResizesByRestart),
			"What the operator does when a resource's volumes are made larger: never, claims, all or restarts."),
		optional("resizeSwitch", text(&o.ResizeSwitch), "A field that must be true before the operator resizes anything."),
		optional("recreates", boolean(&recreates).then(func(int) error {
			o.Recreates = &recreates
			return nil
		}), "Whether the operator makes a StatefulSet again that was deleted."),
		optional("pause", pause(&o.Pause), "What keeps the operator's hands off a resource."),
		required("parts", set(&o.Parts, part, func(p *profile.Part) string { return p.Name }),
			"The groups of its pods that serve or fail together. A pod is in the first that matches."),
		optional("makes", makes(&o.Makes), "What the operator makes of a resource, for judging manifests."),
	).then(func(int) error {
		rest := slices.IndexFunc(o.Parts, func(p profile.Part) bool { return len(p.Pods) == 0 })
		switch {
		case len(o.Marks) > 0 != (o.NameLabel != ""):
			return errors.New("marks and nameLabel go together; give both or neither")
		case o.NameLabel == "" && slices.ContainsFunc(o.Makes.Pods, func(g profile.PodGroup) bool { return g.From != "" }):
			return errors.New("from needs nameLabel, the label by which that kind names its resource")
		case rest >= 0 && rest < len(o.Parts)-1:
			return errors.New("a part with no pods takes every pod left, so it must be the last")
		}
		return nil
	})
}

func pause(p *profile.Pause) shape {
	return record(
		optional("field", text(&p.Field), "A field of the resource, such as spec.paused."),
		optional("label", text(&p.Label, checkLabelKey), "A label on the resource."),
		optional("annotation", text(&p.Annotation, checkLabelKey), "An annotation on the resource."),
		required("value", text(&p.Value), "The value that pauses it."),
	).then(func(int) error {
		if len(slices.DeleteFunc([]string{p.Field, p.Label, p.Annotation}, func(s string) bool { return s == "" })) != 1 {
			return errors.New("give one of field, label and annotation")
		}
		return nil
	})
}

func part(p *profile.Part) shape {
	return record(append([]field{
		optional("name", text(&p.Name, checkName), "The name of the part. The main part has none."),
		optional("pods", matches(&p.Pods), "Finds its pods. Without it, the part takes every pod left."),
		optional("splitBy", set(&p.SplitBy, func(key *string) shape { return text(key, checkLabelKey) }, itself),
			"Labels whose values divide the part into groups that each must serve, such as shards."),
		optional("replicasField", text(&p.ReplicasField), "The field that sets the number of its pods, such as spec.instances."),
		optional("spreadField", text(&p.SpreadField), "The field that holds its pods' topology spread constraints."),
		optional("storageField", text(&p.StorageField), "The field that sets the size of its volumes."),
		optional("replaces", oneOf(&p.Replaces, "replacement", profile.WhenGone, profile.WithQuorum, profile.PerNode),
			"When the operator replaces a lost pod that it made itself, with no StatefulSet or Deployment."),
	}, replication(&p.Replication)...)...).then(func(int) error { return checkReplication(p.Replication) })
}

func software(s *profile.Software) shape {
	return record(append([]field{
		required("name", text(&s.Name), "The name of the program."),
		required("pods", matches(&s.Pods), "Finds its pods."),
	}, replication(&s.Replication)...)...).then(func(int) error {
		if len(s.Pods) == 0 {
			return errors.New("pods is empty, so the profile would never apply")
		}
		return checkReplication(s.Replication)
	})
}

func replication(r *profile.Replication) []field {
	return []field{
		optional("quorum", boolean(&r.Quorum), "It needs a majority of its members."),
		optional("brokers", boolean(&r.Brokers), "It can lose as many as Kafka's replication factor exceeds min.insync.replicas."),
		optional("primary", matches(&r.Primary), "Finds the one pod that takes writes."),
		optional("operatorFailover", boolean(&r.OperatorFailover), "Only the operator promotes a standby."),
		optional("switchover", boolean(&r.Switchover), "The operator moves the primary off a cordoned node."),
		optional("holdsData", boolean(&r.HoldsData), "It keeps data worth having, even with no volume."),
	}
}

func checkReplication(r profile.Replication) error {
	if len(r.Primary) == 0 && (r.OperatorFailover || r.Switchover) {
		return errors.New("operatorFailover and switchover need primary, to find the pod that they move")
	}
	return nil
}

func driver(d *profile.Driver) shape {
	var attaches bool
	return record(
		required("name", text(&d.Name, checkDriverName), "The name of the driver or provisioner. A * at its start stands for any prefix."),
		required("scope", oneOf(&d.Scope, "scope", profile.NodeLocal, profile.Zonal, profile.Replicated, profile.Shared),
			"Where it keeps a volume's data: node, zone, replicated or shared."),
		optional("attaches", boolean(&attaches).then(func(int) error {
			d.Attaches = &attaches
			return nil
		}), "Whether its volumes are attached to nodes, for when its CSIDriver object was not read."),
		optional("controller", matches(&d.Controller), "Finds the pods without which no volume is attached or detached."),
		optional("servers", matches(&d.Servers), "Finds the pods without which no volume can be read."),
	)
}

func addon(a *profile.Addon) shape {
	return record(
		required("name", text(&a.Name), "The name of the add-on."),
		required("role", oneOf(&a.Role, "role", profile.DNS, profile.Ingress, profile.Flux, profile.ArgoCD, profile.NodeAutoscaler, profile.Repair, profile.Pool),
			"What it does, such as dns or ingress."),
		optional("pods", matches(&a.Pods), "Finds its pods. For ingress, those that carry the traffic."),
		optional("classes", set(&a.Classes, func(class *string) shape { return text(class) }, itself),
			"For ingress, the controller names that its IngressClasses and GatewayClasses give, and the usual class names."),
		optional("nodeLabel", text(&a.NodeLabel, checkLabelKey), "The label of the nodes that it repairs or scales, or that holds the name of a node's pool."),
	).then(func(int) error {
		ofNodes := a.Role == profile.Repair || a.Role == profile.NodeAutoscaler
		switch {
		case a.Role == profile.Pool && a.NodeLabel == "":
			return errors.New("the role pool needs nodeLabel")
		case ofNodes && a.NodeLabel == "" && len(a.Pods) == 0:
			return fmt.Errorf("the role %s needs pods or nodeLabel", a.Role)
		case !ofNodes && a.Role != profile.Pool && len(a.Pods) == 0:
			return fmt.Errorf("the role %s needs pods", a.Role)
		}
		return nil
	})
}

func matches(to *profile.Matches) shape { return list((*[]profile.Match)(to), match) }

func match(m *profile.Match) shape {
	label := func(key string, _ int) shape {
		return scalar(func(value string) error {
			if value != profile.AnyValue && len(validation.IsValidLabelValue(value)) > 0 {
				return fmt.Errorf(`%.60q is neither the value of a label nor "*"`, value)
			}
			put(&m.Labels, key, value)
			return nil
		})
	}
	return record(
		optional("images", set(&m.Images, func(image *string) shape { return text(image, checkImage) }, itself),
			"The pod runs one of these. Each is the end of an image's path, in whole segments, with no tag."),
		optional("labels", table(checkLabelKey, label), `The pod has all of these. The value "*" stands for any.`),
	).then(func(int) error {
		if len(m.Images)+len(m.Labels) == 0 {
			return errors.New("a match with no images or labels would find every pod")
		}
		return nil
	})
}

func checkImage(image string) error {
	if profile.ImagePath(image) != image || strings.ContainsAny(image, "*? ") || slices.Contains(strings.Split(image, "/"), "") {
		return fmt.Errorf("%.60q: want the end of an image's path, such as bitnami/etcd, with no tag, digest or wildcard", image)
	}
	return nil
}

func checkGroup(group string) error {
	if len(validation.IsDNS1123Subdomain(group)) > 0 {
		return fmt.Errorf("%.60q: want an API group with no version, such as postgresql.cnpg.io", group)
	}
	return nil
}

func checkDriverName(name string) error {
	if strings.Contains(name[1:], "*") {
		return fmt.Errorf("%.60q: a * may stand only at the start", name)
	}
	return nil
}
