package handbook

import (
	"slices"

	"github.com/squall-k8s/squall/internal/cluster"
)

// scope is the nodes that a runbook's commands act on.
type scope struct {
	// name is that of the one node, or "" if the shell variable holds it.
	name, variable string
	// list is the words that a loop goes over, or "".
	list string
}

func nodeScope(name string) scope { return scope{name: name} }

// anyNode is for a runbook in which the reader sets NODE.
func anyNode() scope { return scope{variable: `"${NODE:?}"`} }

// domainScope goes by a label where one marks the domain's nodes, so that it holds for nodes that join later.
func (b *book) domainScope(p *place) scope {
	label := b.c.DomainLabel(p.Kind)
	if label != "" && !slices.ContainsFunc(p.Nodes, func(n cluster.NodeID) bool { return b.c.Nodes[n].Labels[label] != p.Name }) {
		return scope{variable: `"$node"`, list: "$(kubectl get nodes -l " + quote(label+"="+p.Name) + " -o 'jsonpath={.items[*].metadata.name}')"}
	}
	var names []string
	for _, n := range p.Nodes {
		names = append(names, operand(b.c.Nodes[n].Name))
	}
	return scope{variable: `"$node"`, list: words(names...)}
}

// word returns one word with the node's name between two texts.
func (s scope) word(before, after string) string {
	switch {
	case s.variable != "":
		return choose(before == "", "", quote(before)) + s.variable + choose(after == "", "", quote(after))
	case before == "":
		return operand(s.name + after)
	}
	return quote(before + s.name + after)
}

func (s scope) node() string { return s.word("node/", "") }

func (s scope) podsHere() string {
	return "--all-namespaces --field-selector " + s.word("spec.nodeName=", "")
}

// each runs commands for every node.
func (s scope) each(lines ...string) []string {
	if s.list == "" {
		return lines
	}
	looped := []string{"for node in " + s.list + "; do"}
	for _, line := range lines {
		looped = append(looped, "  "+line)
	}
	return append(looped, "done")
}

func (s scope) awaitReady(status, timeout string) string {
	return words("kubectl wait", s.node(), "--for=condition=Ready"+choose(status == "", "", "="+status), "--timeout="+timeout)
}

func (s scope) cordon() step {
	return newStep("Keep new pods away").runs(s.each("kubectl cordon "+s.node())...).
		until(say("this succeeds."), s.each(words("kubectl wait", s.node(), "--for='jsonpath={.spec.unschedulable}=true' --timeout=30s"))...)
}
