package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/squall-k8s/squall/internal/cluster"
	"github.com/squall-k8s/squall/internal/report"
)

// stampedVersion is set by the linker in a release build. Without it, the version is the one that Go recorded.
var stampedVersion string

type version struct {
	SchemaVersion int    `json:"schemaVersion"`
	Version       string `json:"version"`
	Go            string `json:"go"`
	Platform      string `json:"platform"`
	// Kubernetes is the newest release whose behaviour is modelled.
	Kubernetes string `json:"kubernetes"`
}

func currentVersion() version {
	v := version{report.SchemaVersion, "(devel)", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, fmt.Sprintf("1.%d", cluster.NewestMinor)}
	if info, ok := debug.ReadBuildInfo(); ok {
		v.Version = cmp.Or(info.Main.Version, v.Version)
	}
	v.Version = cmp.Or(stampedVersion, v.Version)
	return v
}

func (a *app) versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: takesNoArguments(""), ValidArgsFunction: cobra.NoFileCompletions}
	format := addFormat(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		v := currentVersion()
		if format.isJSON() {
			return report.JSON(a.Out, v)
		}
		_, err := fmt.Fprintf(a.Out, "squall %s, %s %s, models Kubernetes up to %s\n", v.Version, v.Go, v.Platform, v.Kubernetes)
		return err
	}
	return cmd
}
