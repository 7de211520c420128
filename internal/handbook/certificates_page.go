package handbook

import (
	"cmp"
	"slices"
	"time"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/squall-k8s/squall/internal/handbook/page"
	"github.com/squall-k8s/squall/internal/object"
)

// certificate is one whose end is known.
type certificate struct {
	name, purpose, renewal text
	ends                   time.Time
	// overdue says that what renews it should have done so.
	overdue bool
}

const expiryWarning = 30 * 24 * time.Hour

func (b *book) knownCertificates() (known []certificate) {
	for _, c := range object.All[*object.Certificate](b.Objects, object.Certificates) {
		if renewal := c.Status.RenewalTime.Time(); b.Report.Covers(c.Namespace) {
			known = append(known, certificate{
				name: said("Certificate " + c.Namespace + "/" + c.Name), purpose: some(c.Spec.DNSNames, 4, code), ends: c.Status.NotAfter.Time(),
				renewal: say("cert-manager, from %s", said(cmp.Or(c.Spec.IssuerRef.Kind, "Issuer")+" "+c.Spec.IssuerRef.Name)),
				overdue: !renewal.IsZero() && renewal.Add(24*time.Hour).Before(b.c.SavedAt),
			})
		}
	}
	for _, source := range []struct {
		kind    object.Kind
		purpose page.Literal
	}{
		{object.ConfigMaps, "the cluster's own authority"}, {object.MutatingWebhooks, "the authority of a webhook"}, {object.ValidatingWebhooks, "the authority of a webhook"},
		{object.APIServices, "the authority of an API extension"}, {object.OpenShiftRoutes, "a route"},
	} {
		for _, obj := range object.All[object.Object](b.Objects, source.kind) {
			if ends := object.Expiries(obj); len(ends) > 0 {
				name := choose(obj.GetNamespace() == "", "", obj.GetNamespace()+"/") + obj.GetName()
				// Which of a bundle is in use cannot be told, so the first to end is the one to look at.
				known = append(known, certificate{name: said(source.kind.Info().Kind + " " + name), ends: ends[0],
					purpose: append(say(source.purpose), when(len(ends) > 1, ": the first of several, of which the last ends on %s", day(ends[len(ends)-1]))...)})
			}
		}
	}
	slices.SortStableFunc(known, func(x, y certificate) int { return x.ends.Compare(y.ends) })
	return known
}

func day(t time.Time) text { return said(t.Format(time.DateOnly)) }

// trouble is judged by the moment at which the cluster was read, and is empty for a sound one.
func (b *book) trouble(c *certificate) text {
	switch now := b.c.SavedAt; {
	case c.ends.IsZero():
		return page.Badge("stuck", "not issued")
	case c.ends.Before(now):
		return page.Badge("stuck", "expired")
	case c.overdue:
		return page.Badge("outage", "renewal is overdue")
	case c.renewal == nil && c.ends.Before(now.Add(expiryWarning)):
		return page.Badge("outage", "ends within 30 days")
	}
	return nil
}

func (w *writer) certificatesPage() {
	p := newPage(certificatesPath, "Certificates", certificatesPath)
	if w.beforeInventory() {
		p.Add(page.Warn("this snapshot was saved before squall kept anything of certificates. Save it again."))
	}
	p.Heading("With a known expiry")
	p.Add(w.unread(object.MutatingWebhooks, object.ValidatingWebhooks, object.APIServices, object.ConfigMaps)...)
	table := page.NewTable("Certificate", "Ends", "State", "For", "Renewed by")
	for _, c := range w.knownCertificates() {
		table.Row(c.name, when(!c.ends.IsZero(), "%s", day(c.ends)), w.trouble(&c), c.purpose, c.renewal)
	}
	w.spill(p, certificatesPath, table, mostRows)
	p.Add(page.Paragraph{Text: when(len(table.Rows) == 0, "No public certificate was found in what was read.")},
		page.Paragraph{Role: page.Aside, Text: when(!w.read(object.Certificates), "No Certificates of cert-manager were read: it is not installed, they may not be listed, or the dump leaves them out.")})

	p.Heading("Whose expiry squall cannot know")
	p.Say("squall reads no Secret, and no file on a node.")
	p.Add(w.unread(object.Ingresses)...)
	secrets := page.NewTable("Secret", "Used by", "To see when it ends")
	for _, s := range w.unmanagedSecrets() {
		secrets.Row(said(s.Namespace+"/"+s.Name), said(s.user),
			code(subject{"secret", s.Namespace, s.Name}.kubectl("get", `-o 'jsonpath={.data.tls\.crt}' | base64 -d | openssl x509 -noout -enddate`)))
	}
	w.spill(p, "tls-secrets", secrets, mostRows)
	p.Add(w.ownCertificates()...)
	w.publish(p, "list", say("TLS, expiry"))
}

type tlsSecret struct {
	object.Key
	user string
}

// unmanagedSecrets returns the TLS Secrets for which no Certificate speaks.
func (b *book) unmanagedSecrets() (secrets []tlsSecret) {
	told := map[object.Key]bool{}
	for _, c := range object.All[*object.Certificate](b.Objects, object.Certificates) {
		told[object.Key{Namespace: c.Namespace, Name: c.Spec.SecretName}] = true
	}
	add := func(namespace, name, user string) {
		if key := (object.Key{Namespace: namespace, Name: name}); name != "" && !told[key] && b.Report.Covers(namespace) {
			told[key], secrets = true, append(secrets, tlsSecret{key, user})
		}
	}
	for _, ingress := range object.All[*networkingv1.Ingress](b.Objects, object.Ingresses) {
		for _, tls := range ingress.Spec.TLS {
			add(ingress.Namespace, tls.SecretName, "Ingress "+ingress.Name)
		}
	}
	for _, gateway := range object.All[*object.Gateway](b.Objects, object.Gateways) {
		for _, listener := range gateway.Spec.Listeners {
			for _, ref := range listener.TLS.CertificateRefs {
				add(cmp.Or(ref.Namespace, gateway.Namespace), ref.Name, "Gateway "+gateway.Name)
			}
		}
	}
	return secrets
}

func (b *book) ownCertificates() []page.Block {
	switch b.platform {
	case kubeadm:
		return []page.Block{page.P("The control plane's own certificates last a year by default, and an upgrade renews them. On each control-plane node:"), page.Shell("sudo kubeadm certs check-expiration")}
	case k3s, rke2:
		return []page.Block{page.P("The control plane's own certificates last a year, and a restart renews those near their end. On each server:"), page.Shell("sudo " + choose(b.platform == k3s, "k3s", "rke2") + " certificate check")}
	case talos:
		return []page.Block{page.P("Talos renews the control plane's own certificates, but not the one in your `talosconfig`:"), page.Shell("talosctl config info")}
	case openShift, eks, gke, aks:
		return []page.Block{page.P("%s renews the control plane's own certificates. Its authority, and any that you brought yourself, are yours to watch.", said(string(b.platform)))}
	}
	return []page.Block{page.P("The certificates of the control plane and of the kubelets are not visible from the API.")}
}
