package handbook

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/handbook/page"
)

// console returns nil for a target that the config gives none.
func (b *book) console(target string) *declared.Console {
	consoles := b.c.Declared.Consoles
	if i, ok := slices.BinarySearchFunc(consoles, target, func(c declared.Console, target string) int { return strings.Compare(c.Target, target) }); ok {
		return &consoles[i]
	}
	return nil
}

func ipmi(c *declared.Console, command string) string {
	user, host, named := strings.Cut(c.IPMI, "@")
	if !named {
		user, host = "", user
	}
	return words("ipmitool -I lanplus -H", operand(host), choose(user == "", "", "-U "+quote(user)), "-a", command)
}

func (b *book) consoleWords(target string) text {
	c := b.console(target)
	if c == nil {
		return nil
	}
	return page.Join("; ", code(c.URL), when(c.SSH != "", "%s", code("ssh "+operand(c.SSH))), when(c.IPMI != "", "%s", code(ipmi(c, "sol activate"))), said(c.Note))
}

// waysIn lists the consoles of some machines and of all that they are in.
func (b *book) waysIn(extent cluster.Extent, domain *place) []page.Block {
	var targets []string
	if domain != nil {
		targets = append(targets, domain.Target())
	}
	within := func(places []*place) {
		for _, p := range places {
			targets = append(targets, p.Target())
		}
	}
	for _, n := range extent.Nodes {
		targets = append(targets, "node/"+b.c.Nodes[n].Name)
		within(b.placesOf[n])
	}
	for _, id := range extent.Machines {
		within(append(b.around(id), b.machinePlace(id)))
	}
	var ways page.List
	told := map[string]bool{}
	for _, target := range targets {
		if way := b.consoleWords(target); way != nil && !told[target] && len(ways) < 20 {
			told[target], ways = true, append(ways, say("%s: %s", code(target), way))
		}
	}
	if len(ways) == 0 {
		return []page.Block{page.P("Use the hypervisor, the management controller, the cloud's console or the switch. To have the way in written here, declare it under `consoles` in `.squall.yaml`.")}
	}
	return []page.Block{page.P("The ways in:"), ways}
}

var (
	awsInstance   = regexp.MustCompile(`^aws://[^/]*/[^/]*/(i-[0-9a-f]+)$`)
	gceInstance   = regexp.MustCompile(`^gce://([^/]+)/([^/]+)/([^/]+)$`)
	azureScaleSet = regexp.MustCompile(`^azure:///subscriptions/([^/]+)/resourceGroups/([^/]+)/providers/Microsoft.Compute/virtualMachineScaleSets/([^/]+)/virtualMachines/(\d+)$`)
	azureMachine  = regexp.MustCompile(`^azure://(/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft.Compute/virtualMachines/[^/]+)$`)
)

// powerCommands returns "" twice for a node that nothing says how to switch off.
func (b *book) powerCommands(n cluster.NodeID) (off, status string) {
	id := b.apiNode(n).Spec.ProviderID
	const azureState = `--query "statuses[].displayStatus"`
	if c := b.console("node/" + b.c.Nodes[n].Name); c != nil && c.IPMI != "" {
		return ipmi(c, "chassis power off"), ipmi(c, "chassis power status")
	} else if m := awsInstance.FindStringSubmatch(id); m != nil {
		region := b.c.Nodes[n].Labels[corev1.LabelTopologyRegion]
		instance := words(choose(region == "", "", "--region "+operand(region)), "--instance-ids", m[1])
		return "aws ec2 stop-instances --force " + instance, "aws ec2 describe-instances " + instance + " --query 'Reservations[].Instances[].State.Name'"
	} else if m := gceInstance.FindStringSubmatch(id); m != nil {
		instance := words(operand(m[3]), "--project", operand(m[1]), "--zone", operand(m[2]))
		return "gcloud compute instances stop " + instance, "gcloud compute instances describe " + instance + " --format 'value(status)'"
	} else if m := azureScaleSet.FindStringSubmatch(id); m != nil {
		set := words("--subscription", operand(m[1]), "--resource-group", operand(m[2]), "--name", operand(m[3]))
		return words("az vmss stop --skip-shutdown", set, "--instance-ids", m[4]), words("az vmss get-instance-view", set, "--instance-id", m[4], azureState)
	} else if m := azureMachine.FindStringSubmatch(id); m != nil {
		return "az vm stop --skip-shutdown --ids " + quote(m[1]), words("az vm get-instance-view --ids", quote(m[1]), `--query "instanceView.statuses[].displayStatus"`)
	}
	return "", ""
}

func (b *book) powerOff(lost cluster.Extent, domain *place) step {
	const most = 20
	s := newStep("Switch the power off").says("A machine that is only cut off may still write to its volumes. Fencing it then lets a second pod write to the same data.")
	var offs, tests []string
	for _, n := range lost.Nodes {
		if off, status := b.powerCommands(n); off != "" {
			offs, tests = append(offs, off), append(tests, status)
		}
	}
	if len(offs) < len(lost.Nodes) || len(offs) == 0 || len(offs) > most {
		s, tests = s.with(b.waysIn(lost, domain)...), nil
	} else {
		if slices.ContainsFunc(offs, func(off string) bool { return !strings.HasPrefix(off, "ipmitool") }) {
			s = s.with(page.Warn("stopping a cloud instance can erase its local disks, and its group may then replace it."))
		}
		s = s.runs(offs...)
	}
	return s.until(say("whatever controls the power shows it off, stopped or gone. Silence on the network is no proof."), tests...)
}

func (w *writer) consoleRunbook(p *page.Page) {
	p.Say("How to get in when the cluster, its sign-in or its network is down. Print this page, or keep a copy where an outage cannot reach.")
	table := page.NewTable("Machine", "Way in", "Or through", "It holds")
	known := map[string]bool{}
	row := func(target string, name text, around []*place, holds text, always bool) {
		through := slices.DeleteFunc(slices.Clone(around), func(p *place) bool { return w.console(p.Target()) == nil })
		if known[target] = true; always || w.console(target) != nil {
			table.Row(name, w.consoleWords(target).Or(choose[page.Literal](len(through) > 0, "", "**not declared**")), some(through, 3, (*place).link), holds)
		}
	}
	for _, where := range w.places {
		if where.machine != nil {
			row(where.Target(), where.link(), w.around(where.Machines[0]), nil, true)
		} else {
			row(where.Target(), where.link(), nil, page.Join(", ", w.nodeLinks(where.Nodes, 6), some(where.Machines, 6, w.machineLink)), where.Kind == "hypervisor")
		}
	}
	for _, n := range w.nodes {
		row("node/"+w.c.Nodes[n].Name, w.nodeLink(n), w.placesOf[n], nil, false)
	}
	for _, c := range w.c.Declared.Consoles {
		if !known[c.Target] {
			table.Row(say("%s, which is not a machine that was read or declared", code(c.Target)), w.consoleWords(c.Target), nil, nil)
		}
	}
	w.spill(p, "consoles", table, mostRows)
	p.Add(page.Paragraph{Role: page.Aside, Text: say("These come from `consoles` in `.squall.yaml`.")})
	r := new(runbook)
	r.need("You need the password or the key, from a place that does not depend on this cluster, and a network path that does not go through it.")
	r.need("Tell someone that you are going in, so that two people do not restart the same machine.")
	r.then(newStep("Open the console").says("Try SSH first, then the web console, then the serial console. `ipmitool` asks for the password.").until(say("you have a prompt, and it is the right machine."), "hostname"),
		newStep("Look before you restart").says("A restart loses the evidence. A full disk, a lost network and a wrong clock are the usual faults.").
			runs("df -h", "ip -brief address", "date", "sudo journalctl -b -p err -n 50 --no-pager").until(say("you have saved what these print, and know what to mend.")),
		newStep("Mend it, or restart it").says("Before you restart a hypervisor, read its page: all its guests go down with it.").until(say("its nodes are Ready."), "kubectl get nodes"))
	r.undo(newStep("Leave as you came").says("Log out. Leave a serial console with `~.` after a new line. Undo what you changed for the occasion, and change any emergency password that you used.").
		until(say("the usual way in works again, and the emergency one is closed.")))
	r.addTo(p)
}
