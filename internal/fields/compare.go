package fields

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/squall-k8s/squall/internal/object"
)

// comparison is the work on one Pair.
type comparison struct {
	Pair
	root *place
	// custom says that the kind is not built in, so that a webhook may have filled in anything.
	custom bool
	// managed says that managed fields account for the object, and hasApplied that kubectl's annotation does.
	managed, hasApplied bool
	// trials is how many more pairs of list items may be tried against each other.
	trials int
}

func (c *comparison) compare(p *place) []Difference {
	git, live := p.git, p.live
	switch {
	case git.equal(live) || c.passesOver(p) || c.Shared && (git == nil || live == nil):
		return nil
	case p.twin != git && !git.is(objectKind) && (!git.is(listKind) || len(p.twin.list()) != len(git.items)) && !git.equal(p.twin):
		return c.unsure(p)
	case git == nil:
		return c.added(p)
	case live == nil:
		return c.removed(p)
	case git.kind == objectKind && live.kind == objectKind:
		return c.members(p)
	case git.kind == listKind && live.kind == listKind:
		return c.lists(p)
	case git.isScalar() && live.isScalar() && c.sameValue(p):
		return nil
	case git.text == "" && git.isScalar() && c.isAssigned(p):
		return nil
	}
	return c.report(p, Changed, "")
}

func (c *comparison) members(p *place) (found []Difference) {
	keys := keysOf(p.git, p.live)
	if p.twin != p.git && !slices.Equal(keysOf(p.git), keysOf(p.twin)) {
		// A key of the cluster's may be the secret that Git's is made from.
		found, keys = c.unsure(p), slices.DeleteFunc(keys, func(key string) bool { return p.git.get(key) == nil || p.twin.get(key) == nil })
	}
	for _, key := range keys {
		if git := p.git.get(key); !git.equal(p.live.get(key)) {
			found = append(found, c.compare(c.member(p, key))...)
		}
	}
	return found
}

// passesOver knows the fields that say nothing of what a manifest asks for.
func (c *comparison) passesOver(p *place) bool {
	switch p.holder() + "." + p.key {
	case "ObjectMeta.creationTimestamp", "PodSpec.serviceAccount",
		"PersistentVolumeClaim.apiVersion", "PersistentVolumeClaim.kind", "PersistentVolumeClaim.status":
		return true
	case "ClusterRole.rules":
		return p.parent.live.get("aggregationRule") != nil
	}
	if p.inMetadata() && isBookkeeping(p) || p.key == "rollouts-pod-template-hash" && p.git == nil {
		return true
	}
	return c.Trimmed && (p.key == "metadata" || p.key == "webhooks" || p.key == "metrics" || p.key == "volumes" || p.parent.key == "metadata" ||
		p.holder() == "Container" && p.key != "image" && p.key != "resources")
}

func (c *comparison) sameValue(p *place) bool {
	git, live := p.git.text, p.live.text
	if git == live {
		return true
	}
	isAmount := p.shape != nil && p.quantity || c.custom && (p.parent.key == "requests" || p.parent.key == "limits" ||
		slices.ContainsFunc([]string{"size", "storage", "cpu", "memory", "capacity"}, func(word string) bool { return strings.HasSuffix(strings.ToLower(p.key), word) }))
	if isAmount {
		a, gitErr := parseQuantity(git)
		b, liveErr := parseQuantity(live)
		return gitErr == nil && liveErr == nil && a.Equal(b)
	}
	if p.git.kind == numberKind && p.live.kind == numberKind {
		a, _ := strconv.ParseFloat(git, 64) // JSON has checked them
		b, _ := strconv.ParseFloat(live, 64)
		return a == b && strings.ContainsAny(git+live, ".eE")
	}
	// A controller that writes its resource back spells 1h as 1h0m0s.
	a, gitErr := time.ParseDuration(git)
	b, liveErr := time.ParseDuration(live)
	return c.custom && gitErr == nil && liveErr == nil && a == b
}

// parseQuantity rounds up to a thousandth, as the API server does.
func parseQuantity(text string) (q resource.Quantity, err error) {
	if err = object.DecodeQuantity([]byte(strconv.Quote(text)), &q); err == nil {
		q.RoundUp(resource.Milli)
	}
	return q, err
}

func (c *comparison) isPreset(p *place, value, holder *node) bool {
	return !p.isItem && (value.equal(p.preset) || isPreset(p.holder(), p.key, value, holder))
}

// isVoid reports whether an empty object or list means no more than leaving it out. An empty selector selects all.
func isVoid(p *place, value *node) bool {
	selects := p.typeName() == "LabelSelector" && p.keepsZero && !strings.HasSuffix(p.holder(), "Webhook") && p.holder() != "MatchResources"
	return value.isEmpty() && !p.isItem && !selects
}

func (c *comparison) removed(p *place) []Difference {
	switch {
	case isVoid(p, p.git) || c.isPreset(p, p.git, p.parent.git):
		return nil
	// A controller that writes a resource back drops its zeros, and so does the API server for a definition.
	case p.git.isZero() && !p.isItem && p.holder() == "" && !p.inMetadata() && c.root.typeName() != "ConfigMap" && (c.custom || p.shape == nil):
		return nil
	case p.git.is(objectKind) && !p.isItem && len(p.git.members) > 0:
		return c.folded(p, Removed, c.members(p))
	case p.git.is(listKind) && p.git.item(0).is(objectKind):
		return c.lists(p)
	}
	return c.report(p, Removed, "")
}

func (c *comparison) added(p *place) []Difference {
	byHand := slices.ContainsFunc(p.claims, func(cl claim) bool {
		// Whoever makes an object gets some defaults to its name.
		return !cl.applied && !IsApplier(cl.manager) && !IsController(cl.manager, c.Controllers) && (len(c.root.claims) > 1 || strings.HasPrefix(cl.manager, "kubectl-"))
	})
	switch {
	case isVoid(p, p.live) || c.isPreset(p, p.live, p.parent.live) || c.isCopied(p):
		return nil
	case c.isAssigned(p) && !byHand && p.applied == nil:
		return nil
	case p.live.is(objectKind) && !p.isItem && len(p.live.members) > 0:
		return c.folded(p, Added, c.members(p))
	case p.live.is(listKind) && p.live.item(0).is(objectKind):
		return c.lists(p)
	case p.inMetadata() && isRoutine(p.key):
		return c.report(p, Added, Routine)
	case c.managed && len(p.claims) == 0:
		return c.report(p, Added, ByAdmission)
	// An update that is no server-side apply gets the defaults to its name as well.
	case c.managed && c.hasApplied && p.applied == nil && !slices.ContainsFunc(p.claims, func(cl claim) bool { return cl.applied || !keepsLastApplied(cl.manager) }):
		return nil
	case c.mayBeDefault(p):
		return c.report(p, Added, Unjudged)
	}
	return c.report(p, Added, "")
}

func keepsLastApplied(manager string) bool {
	return manager == "kubectl-client-side-apply" || isArgo(manager)
}

// isCopied knows the defaults that come from other fields: a Pod's requests from its limits, and a Job's labels
// from its template's.
func (c *comparison) isCopied(p *place) bool {
	kind := c.root.typeName()
	if kind == "Pod" && p.parent.key == "requests" {
		return p.live.equal(p.parent.parent.live.get("limits", p.key))
	}
	return (kind == "Job" || kind == "ReplicationController") && p.inMetadata() && p.parent.parent.parent == c.root &&
		p.live.equal(c.root.live.get("spec", "template", "metadata", "labels", p.key))
}

// mayBeDefault reports whether there is no telling who added a field: admission fills in much of a Pod, and
// may fill in anything in a custom resource.
func (c *comparison) mayBeDefault(p *place) bool {
	stops := (p.key == "suspend" || p.key == "paused") && p.live.text == "true"
	if !c.custom && c.root.typeName() != "Pod" || p.applied != nil || p.inMetadata() || stops {
		return false
	}
	return (!c.managed || c.root.shape == nil) && !slices.ContainsFunc(p.claims, func(cl claim) bool { return cl.applied || !IsApplier(cl.manager) })
}

// folded tells of a whole probe or affinity that only one side has, rather than of each of its fields.
func (c *comparison) folded(p *place, change Change, parts []Difference) []Difference {
	isMap := p.key == "labels" || p.key == "annotations" || p.key == "metadata" || p.parent == c.root
	// A probe cannot do without its handler, so that is not told of alone.
	needsPart := len(parts) == 1 && (p.typeName() == "Probe" || p.typeName() == "LifecycleHandler")
	if len(parts) < 2 && !needsPart || isMap || slices.ContainsFunc(parts, func(d Difference) bool { return d.Excuse != "" || !slices.Equal(d.Managers, parts[0].Managers) }) {
		return parts
	}
	whole := c.report(p, change, "")
	whole[0].Managers, whole[0].Excuse, whole[0].Parts = parts[0].Managers, "", parts
	return whole
}

func (c *comparison) report(p *place, change Change, excuse Excuse) []Difference {
	d := c.difference(p, change)
	d.Git, d.Live = c.show(p)
	if c.root.typeName() == "PersistentVolumeClaim" && d.Path == "spec.resources.requests.storage" && change == Changed {
		git, _ := parseQuantity(p.git.text) // what is no quantity is refused too
		live, _ := parseQuantity(p.live.text)
		d.Shrinks = git.Cmp(live) < 0
	}
	switch {
	case c.Scaled && p.key == "replicas" && p.parent.parent == c.root:
		d.Excuse = ByAutoscaler
	case change != Removed && len(d.Managers) > 0 && !slices.ContainsFunc(d.Managers, func(m string) bool { return !IsController(m, c.Controllers) }) && !c.madeBy(d.Managers):
		d.Excuse = ByController
	default:
		d.Excuse = excuse
	}
	return []Difference{d}
}

// madeBy reports whether the managers are all that the object has. They are then what applies it, whatever their names.
func (c *comparison) madeBy(managers []string) bool {
	return !slices.ContainsFunc(c.root.claims, func(cl claim) bool { return !slices.Contains(managers, cl.manager) }) && c.root.claims[0].applied
}
