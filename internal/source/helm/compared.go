package helm

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// HookDoubt is the Doubt of a hook.
const HookDoubt = "it is a hook, which is made at certain moments and not kept up"

// Comparison says what is known of the install that a rendering will be compared with.
type Comparison struct {
	// Live says that Helm runs against the cluster, so that lookup finds things and a release may be an upgrade.
	Live bool
	// Revised says that something is added to the version of the chart.
	Revised bool
	// MoreKinds says that the cluster may serve custom kinds that the release's APIVersions lack.
	MoreKinds bool
	// CRDs adds the crds directories.
	CRDs bool
	// Twin asks for other stand-ins for all that cannot be known.
	Twin bool
}

// Compared is Render with every hook. varies says that a stand-in was used, so that the twin may differ.
func (c *Chart) Compared(ctx context.Context, release Release, comparison Comparison) (documents []Document, varies bool, err error) {
	mentions := c.mentions(release.Values)
	render := func(twin, bold bool, keys []string) error {
		release.unknown = &unknowns{Comparison: comparison, mentions: mentions, bold: bold, keys: keys, doubts: map[string]string{}}
		release.unknown.Twin = twin
		documents, err = c.Render(ctx, release)
		return err
	}
	if err := render(false, false, nil); err != nil {
		return nil, false, err
	}
	varies = release.unknown.used
	if comparison.Twin && render(true, true, c.keysFor(documents, release.unknown)) != nil {
		// The chart has seen through the stand-ins for a cluster.
		if err := render(true, false, nil); err != nil {
			return nil, varies, err
		}
	}
	if comparison.CRDs {
		definitions, err := definitionsOf(release.unknown.definitions, c.path, comparison.Live)
		if err != nil {
			return nil, varies, fmt.Errorf("render chart %s: %w", c.label(), err)
		}
		documents = append(definitions, documents...)
	}
	return documents, varies, nil
}

// definition is a file of a crds directory, by its path from the folder above the chart.
type definition struct {
	name string
	text []byte
}

func definitionsOf(files []definition, chartPath string, live bool) ([]Document, error) {
	outputs := map[string]string{}
	for _, file := range files {
		_, rest, _ := strings.Cut(path.Clean(file.name), "/")
		outputs[file.name] = mark(markFile, within(chartPath, rest)) + mark(markText, "1") + string(file.text)
	}
	documents, err := rendering{outputs: outputs}.documents(nil)
	for i := range documents {
		if live {
			documents[i].Doubt = "it is in a chart's crds directory, which Helm installs once and does not upgrade"
		}
	}
	return documents, err
}

// eachTemplate goes through the subcharts too.
func (c *Chart) eachTemplate(visit func(file string, text []byte)) {
	for _, file := range c.own.Templates {
		visit(within(c.path, file.Name), file.Data)
	}
	for _, sub := range c.subcharts {
		sub.eachTemplate(visit)
	}
}

// keysFor guesses which keys a chart reads of the Secrets and ConfigMaps that it looks up: the words of the
// templates that name lookup, and of what the files that called it rendered.
func (c *Chart) keysFor(documents []Document, first *unknowns) (keys []string) {
	add := func(text []byte) {
		for _, word := range keyWord.FindAllString(string(text), -1) {
			keys = append(append(keys, word), strings.Split(word, ".")...)
		}
	}
	c.eachTemplate(func(_ string, text []byte) {
		if strings.Contains(string(text), "lookup") {
			add(text)
		}
	})
	for _, document := range documents {
		if slices.Contains(first.lookers, document.Origin.File) {
			add(document.YAML)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
