package cli

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	pluginProgram = "kubectl squall"
	pluginFile    = "kubectl-squall"
	// kubectl runs a program of this name with the words typed so far, and reads cobra's answer from it.
	completerFile = "kubectl_complete-squall"
)

// invocation tells by the name of the file what the user calls the program, and which arguments are meant.
func invocation(argv []string) (program string, args []string) {
	args = append([]string{}, argv[1:]...) // never nil, which cobra takes for os.Args
	// On Windows a name may come in any case.
	switch name := strings.ToLower(filepath.Base(argv[0])); {
	case strings.HasPrefix(name, "kubectl_complete-"):
		return pluginProgram, slices.Insert(args, 0, cobra.ShellCompRequestCmd)
	case strings.HasPrefix(name, "kubectl-"):
		return pluginProgram, args
	}
	return "squall", args
}

// addCompletion comes after all commands have been added.
func (a *app) addCompletion(root *cobra.Command) {
	completeKubeFlags(root)
	if a.program != pluginProgram {
		addHelpCommands(root)
		return
	}
	// A shell's script is for one word, and Krew puts no `squall` on PATH.
	root.Use = pluginFile
	addHelpCommands(root)
	completion, _, err := root.Find([]string{"completion"})
	cobra.CheckErr(err)
	completion.Short = "Set up completion in a shell"
	completion.Long = "kubectl's own completion covers `" + pluginProgram + "` once this program is also on PATH as " + completerFile + `:

  plugin=$(command -v ` + pluginFile + `)
  ln -s "$plugin" "$(dirname "$plugin")/` + completerFile + `"

On Windows, copy ` + pluginFile + `.exe to ` + completerFile + `.exe.

The scripts below are for typing ` + pluginFile + ` as one word.`
}

// completeKubeFlags asks no cluster, since one that is down would hang the shell.
func completeKubeFlags(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		completeKubeFlags(child)
	}
	completeContext := func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return contextNames(cmd), cobra.ShellCompDirectiveNoFileComp
	}
	for name, complete := range map[string]cobra.CompletionFunc{"context": completeContext, "namespace": cobra.NoFileCompletions} {
		if _, has := cmd.GetFlagCompletionFunc(name); !has && cmd.Flag(name) != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
		}
	}
}

func contextNames(cmd *cobra.Command) []string {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, _ = cmd.Flags().GetString("kubeconfig") // without the flag, the default files
	config, err := rules.Load()
	if err != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(config.Contexts))
}
