package handbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// deployer is an Application of Argo CD, or a Kustomization or HelmRelease of Flux.
type deployer struct {
	object.Deployer
	ref    page.Ref
	source text
	// known is false if only its marks were read, or its settings were not kept.
	known bool
	// application is nil for Flux's, and for one that was not read.
	application *object.Application
	suspended   bool
	// corrects says that it undoes a change by hand without waiting for one in Git.
	corrects bool
	// set is the ApplicationSet that makes it, or "". parent is the Application that deploys it or its set, or nil.
	set    string
	parent *deployer
	apps   []*app
}

func (d *deployer) tool() string { return choose(d.Kind == object.Applications, "Argo CD", "Flux") }

func (d *deployer) title() string { return d.Kind.Info().Kind + " " + d.Namespace + "/" + d.Name }

func (d *deployer) link() text { return page.Link(said(d.Name), d.ref) }

func (d *deployer) subject() subject { return subject{d.Kind.String(), d.Namespace, d.Name} }

// acts reports whether it may apply its source with nobody asking.
func (d *deployer) acts() bool {
	return !d.known || d.application == nil && !d.suspended || d.application != nil && d.application.Automated() != nil
}

type deployerIndex struct {
	*book
	byKey map[object.Deployer]*deployer
	// byResource holds the Application that lists each object as its own.
	byResource map[appKey]*deployer
}

func (x *deployerIndex) add(kind object.Kind, namespace, name string) *deployer {
	key := object.Deployer{Kind: kind, Namespace: namespace, Name: name}
	if x.byKey[key] == nil {
		x.byKey[key] = &deployer{Deployer: key, ref: at(gitOpsPath + "/" + page.FileName(namespace) + "/" + page.FileName(strings.ToLower(kind.Info().Kind)+"-"+name))}
		x.deployers = append(x.deployers, x.byKey[key])
	}
	return x.byKey[key]
}

func (b *book) indexDeployers() {
	x := &deployerIndex{b, map[object.Deployer]*deployer{}, map[appKey]*deployer{}}
	for _, api := range object.All[*object.Application](b.Objects, object.Applications) {
		x.addApplication(api)
	}
	for _, d := range b.deployers {
		d.parent = x.byResource[appKey{choose(d.set != "", object.ApplicationSets.Info().Kind, d.Kind.Info().Kind), d.Namespace, cmp.Or(d.set, d.Name)}]
	}
	for _, api := range object.All[*object.FluxKustomization](b.Objects, object.FluxKustomizations) {
		d := x.add(object.FluxKustomizations, api.Namespace, api.Name)
		d.known, d.suspended, d.corrects, d.source = !b.beforeInventory(), api.Spec.Suspend, true, b.fluxSource(api.Source(), api.Spec.Path)
	}
	for _, api := range object.All[*object.HelmRelease](b.Objects, object.HelmReleases) {
		d := x.add(object.HelmReleases, api.Namespace, api.Name)
		d.known, d.suspended, d.corrects, d.source = !b.beforeInventory(), api.Spec.Suspend, api.Spec.DriftDetection.Mode == "enabled", b.fluxSource(api.Source(), api.Spec.Chart.Spec.Chart)
	}
	for _, a := range b.apps {
		if a.deployer = x.deployerOf(a); a.deployer != nil {
			a.deployer.apps = append(a.deployer.apps, a)
		}
	}
	slices.SortFunc(b.deployers, func(x, y *deployer) int { return strings.Compare(x.title(), y.title()) })
}

func (x *deployerIndex) addApplication(api *object.Application) {
	d, sources := x.add(object.Applications, api.Namespace, api.Name), api.Spec.Sources
	if len(sources) == 0 {
		sources = []object.ApplicationSource{api.Spec.Source}
	}
	d.known, d.application, d.corrects = !x.beforeInventory(), api, api.Automated() != nil && api.Automated().SelfHeal
	d.source = some(sources, 3, func(s object.ApplicationSource) text {
		return page.Join(" on ", code(cmp.Or(s.Chart, s.Path)), code(s.RepoURL))
	})
	for _, owner := range api.OwnerReferences {
		if owner.Kind == object.ApplicationSets.Info().Kind {
			d.set = owner.Name
		}
	}
	for _, r := range api.Status.Resources {
		if !api.Remote() {
			x.byResource[appKey{r.Kind, r.Namespace, r.Name}] = d
		}
	}
}

func (b *book) fluxSource(source object.Reference, within string) text {
	where := said(source.Kind + " " + source.Name)
	if kind, known := object.Lookup(object.GitRepositories.Info().GroupVersion().String(), source.Kind); known {
		if repository := object.Get[*object.Repository](b.Objects, kind, source.Namespace, source.Name); repository != nil && repository.Spec.URL != "" {
			where = say("%s on %s", where, code(repository.Spec.URL))
		}
	}
	return page.Join(" in ", code(within), where)
}

// deployerOf takes Flux's labels, then an Application's own list, then Argo CD's marks. The label that charts set too
// counts only where an Application of that name deploys to the namespace.
func (x *deployerIndex) deployerOf(a *app) *deployer {
	var marks object.Deployer
	resource, tracked := a.resource(), false
	kind, _, _ := strings.Cut(resource.resource, ".")
	if a.Controller != nil {
		marks, tracked = a.Controller.Deployer, a.Controller.Tracked
	}
	if a.operator != nil {
		if known, ok := object.Lookup(a.operator.Group+"/v1", a.Kind); ok {
			if api := object.Get[object.Object](x.Objects, known, a.Namespace, a.Name); api != nil && object.DeployerOf(api).Name != "" {
				marks = object.DeployerOf(api)
			}
		}
	} else if a.Controller != nil && a.Controller.Operator.Kind != "" {
		kind = a.Controller.Operator.Kind
	}
	if marks.Name != "" && marks.Kind != object.Applications {
		if d := x.byKey[marks]; d != nil || x.read(marks.Kind) && !x.Objects.Coverage().Damage(marks.Kind)(marks.Namespace) {
			return d
		}
		return x.add(marks.Kind, marks.Namespace, marks.Name)
	}
	if d := x.byResource[appKey{choose(strings.EqualFold(kind, a.Kind), a.Kind, kind), a.Namespace, resource.name}]; d != nil || marks.Name == "" {
		return d
	}
	for _, d := range x.deployers {
		if api := d.application; api != nil && d.Name == marks.Name && (marks.Namespace == "" || marks.Namespace == d.Namespace) && !api.Remote() &&
			(tracked || api.Spec.Destination.Namespace == a.Namespace) {
			return d
		}
	}
	if tracked && (!x.read(object.Applications) || x.Objects.Coverage().Damage(object.Applications)("")) {
		return x.add(object.Applications, cmp.Or(marks.Namespace, x.argoNamespace()), marks.Name)
	}
	return nil
}

func (b *book) argoNamespace() string {
	if i := slices.IndexFunc(b.appOf, func(a *app) bool { return strings.HasSuffix(a.Name, "-application-controller") }); i >= 0 {
		return b.appOf[i].Namespace
	}
	return "argocd"
}

// release returns the zero Key unless Helm installed it, and no GitOps tool drives that.
func (a *app) release() object.Key {
	if a.Controller == nil || a.deployer != nil || !a.plain(a.Controller.Kind) {
		return object.Key{}
	}
	return a.Controller.Release
}

func (b *book) ownerLink(a *app) text {
	if a.deployer != nil {
		return say("%s %s", said(a.deployer.tool()), a.deployer.link())
	}
	return when(a.release().Name != "", "Helm %s", said(a.release().Name))
}

func (b *book) ownerWords(a *app) text {
	switch d := a.deployer; {
	case d != nil:
		return page.Join(". ", say("%s: %s%s", said(d.tool()), page.Link(said(d.title()), d.ref), when(d.source != nil, ", from %s", d.source)), d.manner())
	case a.release().Name != "":
		return say("Helm, as release %s", said(a.release().Name))
	case a.ofPlatform:
		return say("OpenShift's own operators, which undo changes made by hand")
	case a.Style == cluster.Static:
		return say("a file on each of its nodes")
	case a.controllerUnread():
		return say("not known, as its %s was not read", said(a.Kind))
	}
	return say("no mark of Argo CD, Flux or Helm was found")
}

func (d *deployer) manner() text {
	switch {
	case !d.known:
		return say("Its settings were not read, so expect it to undo changes made by hand")
	case d.suspended:
		return say("**It is suspended**")
	case !d.acts():
		return say("It syncs only when someone asks")
	case d.corrects:
		return say("It undoes changes made by hand")
	}
	return say("It overwrites changes made by hand when its source next changes")
}
