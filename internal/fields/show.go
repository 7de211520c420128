package fields

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/redact"
)

// longestShown keeps a large value from filling a report.
const longestShown = 160

// freeText holds the fields of built-in types in which people write what they like. Maps of strings count too,
// but for labels.
var freeText = strings.Fields(`EnvVar.value HTTPHeader.value HTTPGetAction.path WebhookClientConfig.url WebhookClientConfig.caBundle
	GitRepoVolumeSource.repository StorageClass.mountOptions PersistentVolumeSpec.mountOptions Container.args Container.command ExecAction.command
	MatchCondition.expression Validation.expression Variable.expression`)

// namingKeys hold, in a custom resource, names and references.
var namingKeys = strings.Fields("name namespace kind apiVersion image imageName storageClass storageClassName schedule secretName")

func (c *comparison) show(p *place) (git, live string) {
	if p.git.is(stringKind) && p.live.is(stringKind) && strings.Contains(p.git.text+p.live.text, "\n") {
		return c.showLines(p, p.git.text, p.live.text), c.showLines(p, p.live.text, p.git.text)
	}
	onGit, onLive := *p, *p
	onGit.live, onLive.git = p.git, p.live
	return clip(c.flow(&onGit, longestShown)), clip(c.flow(&onLive, longestShown))
}

func clip(text string) string {
	if len(text) > longestShown {
		return strings.ToValidUTF8(text[:longestShown], "") + "..."
	}
	return text
}

// flow writes a value on one line, without its defaults, and stops once that is longer than room. Both sides of p hold it.
func (c *comparison) flow(p *place, room int) string {
	var parts []string
	add := func(part string) { parts, room = append(parts, part), room-len(part)-1 }
	switch value := p.live; {
	case value == nil:
		return ""
	case value.is(objectKind):
		for _, key := range keysOf(value) {
			if member := c.member(p, key); room > 0 && member.live != nil && !isVoid(member, member.live) && !c.isPreset(member, member.live, value) {
				add(key + ": " + c.flow(member, room))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case value.is(listKind) && value.item(0).isScalar() && c.isFree(p):
		for _, item := range value.items {
			parts = append(parts, item.String())
		}
		if parts = redact.Arguments(parts); c.isPrivate(p) {
			return redact.Hidden
		}
	case value.is(listKind):
		for i := 0; i < len(value.items) && room > 0; i++ {
			add(c.flow(p.item(i, i, ""), room))
		}
	default:
		return cmp.Or(c.scalar(p), `""`)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (c *comparison) scalar(p *place) string {
	text := p.live.text
	switch {
	case !c.isFree(p) || p.live.kind == 't' || p.live.kind == 'f':
		return text
	case c.isPrivate(p):
		return redact.Hidden
	case strings.Contains(text, "\n"):
		return fmt.Sprintf("(%d lines)", len(slices.Collect(strings.Lines(text))))
	}
	return redact.Value(subject(p), text)
}

// subject is the name that a value goes by: a variable's own, rather than "value".
func subject(p *place) string {
	switch name := cmp.Or(nameOf(p.parent.live), nameOf(p.parent.git), p.parent.live.get("key").String()); {
	case p.isItem:
		return subject(p.parent)
	case p.key == "value" && name != "":
		return name
	}
	return p.key
}

func (c *comparison) isFree(p *place) bool {
	if p.isItem {
		return c.isFree(p.parent)
	}
	switch holder := p.holder(); {
	case p.shape != nil && p.quantity || slices.Contains([]string{"labels", "matchLabels", "nodeSelector", "selector"}, p.parent.key):
		return false
	case holder != "" && p.parent.fields[p.key].shape != nil:
		return slices.Contains(freeText, holder+"."+p.key)
	}
	// A map's keys are the user's, so "name" there is no reference.
	isMap := p.parent.elements() != nil && !p.parent.live.is(listKind)
	return isMap || !slices.Contains(namingKeys, p.key) || strings.Contains(p.live.String(), "://") || c.isPrivate(p.parent) && p.key != "secretName"
}

// isPrivate reports whether a key above the value says that all below it is secret.
func (c *comparison) isPrivate(p *place) bool {
	for at := p; at != nil; at = at.parent {
		if !at.isItem && (redact.SecretName(at.key) || at.key == "binaryData" || at.key == "encryptedData" || at.key == "stringData") ||
			at.isItem && at.parent.holder() == "" && redact.SecretName(nameOf(at.live)) {
			return true
		}
	}
	return c.Private
}

var settingLine = regexp.MustCompile(`^\s*(?:- |export )?"?([A-Za-z][\w.-]{0,60})"?(\s*[:=]\s*|\s+)(.*?)[,;]?\s*$`)

// showLines tells the first line that the other side lacks, if that is a setting.
func (c *comparison) showLines(p *place, text, other string) string {
	others := map[string]bool{}
	for line := range strings.Lines(other) {
		others[strings.TrimSpace(line)] = true
	}
	lines := slices.Collect(strings.Lines(text))
	var own []int
	for i, line := range lines {
		if !others[strings.TrimSpace(line)] {
			own = append(own, i)
		}
	}
	if len(own) == 0 {
		return fmt.Sprintf("(%d lines)", len(lines))
	}
	shown := redact.Hidden
	if m := settingLine.FindStringSubmatch(lines[own[0]]); m != nil && !c.isPrivate(p) && (redact.Setting{Name: m[1]}).Plain() && !underSecret(lines, own[0]) {
		shown = m[1] + m[2] + redact.Value(m[1], m[3])
	}
	return clip(fmt.Sprintf("line %d: %s%s", own[0]+1, shown, choose(len(own) > 1, fmt.Sprintf(" (and %d more)", len(own)-1), "")))
}

// underSecret reports whether a line may belong to a secret that the one before it, or a heading above it, names.
func underSecret(lines []string, at int) bool {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	depth := indent(lines[at])
	for i := at - 1; i >= 0; i-- {
		heads := strings.HasPrefix(lines[i], "[")
		if (i == at-1 && depth > 0 || indent(lines[i]) < depth || heads) && redact.SecretName(lines[i]) {
			return true
		}
		if depth = min(depth, indent(lines[i])); heads {
			break
		}
	}
	return false
}
