package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/cli"
)

var codeSpan = regexp.MustCompile("`([^`]+)`")

// Prose names commands and flags with placeholders or with no values, so those need only exist.
func TestDocMentions(t *testing.T) {
	root, mentions := cli.Commands(), 0
	for _, page := range readManual(t) {
		for _, span := range codeSpan.FindAllStringSubmatch(page.prose, -1) {
			text, named := strings.CutPrefix(strings.TrimPrefix(span[1], "kubectl "), "squall ")
			words := strings.Fields(text)
			cmd, rest, _ := root.Find(words) // with Args set, the root takes anything
			if !named && (cmd == root || words[0] != strings.Fields(commandName(cmd))[0] || text != span[1]) {
				continue
			}
			if mentions++; named || !cmd.HasSubCommands() {
				if err := mentionFault(cmd, rest); err != nil {
					t.Errorf("%s: %s: %v", page.path, span[0], err)
				}
			}
		}
	}
	if mentions == 0 {
		t.Error("found none")
	}
}

func mentionFault(cmd *cobra.Command, words []string) error {
	if cmd.HasSubCommands() && len(words) > 0 && regexp.MustCompile(`^[a-z]+$`).MatchString(words[0]) {
		return fmt.Errorf("there is no command %s", words[0])
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if end := slices.Index(words, "|"); end >= 0 {
		words = words[:end]
	}
	for _, word := range words {
		name, _, _ := strings.Cut(strings.Trim(word, "[],"), "=")
		long, short := strings.HasPrefix(name, "--"), len(name) == 2 && name[0] == '-'
		if long && cmd.Flag(name[2:]) == nil || short && !long && cmd.Flags().ShorthandLookup(name[1:]) == nil {
			return fmt.Errorf("there is no flag %s", name)
		}
	}
	return nil
}
