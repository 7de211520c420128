package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/squall-k8s/squall/internal/config"
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/finding"
	"github.com/squall-k8s/squall/internal/timing"
)

func TestRuleReference(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Rules\n\n`squall explain RULE` prints the same text. `make generate` writes this page from the code.\n")
	for _, doc := range finding.Docs() {
		fmt.Fprintf(&page, "\n## %s\n\n%s Layer: %s.\n\n%s\n\nTo mend it:\n\n- %s\n", doc.Rule, doc.Summary, doc.Layer, doc.Why, strings.Join(doc.Mend, "\n- "))
		if doc.Trap != "" {
			fmt.Fprintf(&page, "\nWhat does not help: %s\n", doc.Trap)
		}
	}
	holdGenerated(t, "../../docs/rules.md", page.String())
}

func TestConfigPageHasEverySetting(t *testing.T) {
	schema, err := config.Schema()
	if err != nil {
		t.Fatal(err)
	}
	holdGenerated(t, "../../docs/squall.schema.json", string(schema))

	pages := readDoc(t, "../../docs/config.md") + readDoc(t, "../../docs/profiles.md")
	// Every key of the format has a description, and nothing else in the schema does but for entries of lists.
	keys := regexp.MustCompile(`"(\w+)": \{\s+"description"`).FindAllStringSubmatch(string(schema), -1)
	if len(keys) <= len(timing.Settings()) {
		t.Errorf("found only %d keys", len(keys))
	}
	for _, key := range keys {
		if key[1] != "items" && !strings.Contains(pages, "`"+key[1]+"`") {
			t.Errorf("the pages on the config lack %s", key[1])
		}
	}
}

// Every YAML block parses. It must also load as a config if it is on a page about that, or has only a config's keys.
func TestDocYAML(t *testing.T) {
	var schema struct{ Properties map[string]json.RawMessage }
	if err := json.Unmarshal([]byte(readDoc(t, "../../docs/squall.schema.json")), &schema); err != nil {
		t.Fatal(err)
	}
	pages, loaded := readManual(t), 0
	t.Chdir("../../internal/config/testdata") // for the Proxmox file
	for _, page := range pages {
		for _, block := range page.blocks {
			if block.language != "yaml" {
				continue
			}
			var document yaml.Node
			var keys map[string]yaml.Node
			err := yaml.Unmarshal([]byte(block.text), &document)
			isConfig := err == nil && document.Decode(&keys) == nil
			for key := range keys {
				isConfig = isConfig && schema.Properties[key] != nil
			}
			if _, annotation, ok := strings.Cut(block.text, "squall/waive: |"); ok && err == nil {
				_, err = declared.WaiversOf(annotation, declared.Selector{})
			} else if name := filepath.Base(page.path); isConfig || name == "config.md" || name == "profiles.md" {
				_, err = config.Parse([]byte(block.text))
				loaded++
			}
			if err != nil {
				t.Errorf("%s: %v, in the example:\n%s", page.path, err, block.text)
			}
		}
	}
	if loaded == 0 {
		t.Error("found no config")
	}
}
