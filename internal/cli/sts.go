package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/squall-k8s/squall/internal/change"
)

const stsHelp = `

It shows its plan first. It never deletes a pod or a claim, and refuses whatever would restart a pod. Its journal
is the Secret squall-sts-NAME, so you need rights on that: the edit role is enough. All of kubectl's connection
flags work.

Exit status: 0 done; 1 done, but something needs attention; 2 refused, or not finished.`

func (a *app) stsCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "sts",
		Short: "Change a StatefulSet's immutable fields, with no restart",
		Long: `Change the immutable fields of a running StatefulSet, such as the size of its volumes. squall deletes the
StatefulSet without its pods, and creates it again at once. A journal in the cluster lets any machine finish the job.` + stsHelp,
		Example: a.examples("sts resize mysql -n db --size 20Gi", "sts recreate -f mysql.yaml", "sts resume mysql -n db"),
	}, a.stsResizeCommand(), a.stsRecreateCommand(), a.stsResumeCommand())
}

func (a *app) stsResizeCommand() *cobra.Command {
	var flags stsFlags
	var size, template string
	cmd := &cobra.Command{
		Use:               "resize NAME --size SIZE",
		Short:             "Grow a StatefulSet's claims and their template",
		Long:              "Grow every claim of a StatefulSet, those of scaled-away pods too, and then its claim template." + stsHelp,
		Example:           a.examples("sts resize mysql -n db --size 20Gi --dry-run", "sts resize mysql -n db --size 20Gi --template data --yes"),
		Args:              oneStatefulSet,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if size == "" {
				return errors.New("sts resize needs --size\ngive the new size of each claim, such as --size 20Gi")
			}
			quantity, err := resource.ParseQuantity(size)
			if err != nil || quantity.Sign() <= 0 {
				return fmt.Errorf("--size %q is not a size\nwrite it as Kubernetes does, such as 20Gi or 500M", size)
			}
			return a.stsChange(cmd, &flags, change.Request{Name: statefulSetName(args[0]), Size: &quantity, Template: template})
		},
	}
	cmd.Flags().StringVar(&size, "size", "", "the new `SIZE` of each claim, such as 20Gi")
	cmd.Flags().StringVar(&template, "template", "", "the `NAME` of the claim template, if there are several")
	flags.add(cmd)
	flags.addOwnerFlags(cmd)
	return cmd
}

func (a *app) stsRecreateCommand() *cobra.Command {
	var flags stsFlags
	var path string
	cmd := &cobra.Command{
		Use:   "recreate [NAME] -f FILE",
		Short: "Give a StatefulSet the spec in a file, immutable fields too",
		Long: `Give a running StatefulSet the spec in a file: podManagementPolicy, serviceName, the selector or the claim
templates. Claims grow if their template does. NAME picks one StatefulSet from a file that has several.` + stsHelp,
		Example: a.examples("sts recreate -f mysql.yaml --dry-run", "sts recreate mysql -n db -f - --yes < rendered.yaml"),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneStatefulSet(cmd, args)
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if path == "" {
				return errors.New("sts recreate needs -f\nname the file with the StatefulSet as it should be")
			} else if path == "-" && flags.source == "-" {
				return errors.New("-f and --source cannot both be standard input")
			}
			name := ""
			if len(args) > 0 {
				name = statefulSetName(args[0])
			}
			file, err := a.readStatefulSet(cmd.Context(), path, flags.kube.namespace(), name)
			if err != nil {
				return err
			}
			flags.stdinUsed = path == "-"
			return a.stsChange(cmd, &flags, change.Request{Namespace: file.GetNamespace(), Name: file.GetName(), File: file})
		},
	}
	cmd.Flags().StringVarP(&path, "filename", "f", "", "the `FILE` that holds the StatefulSet, or -")
	flags.add(cmd)
	flags.addOwnerFlags(cmd)
	return cmd
}

func (a *app) stsResumeCommand() *cobra.Command {
	var flags stsFlags
	var abort bool
	cmd := &cobra.Command{
		Use:   "resume NAME",
		Short: "Finish a change that was cut short",
		Long: `Finish a resize or recreate that was cut short, from this machine or any other. If the API server refuses the
new StatefulSet, put the original back. With nothing to resume, say so and succeed.

The plan was agreed already, so resume needs no --yes. It asks only at a terminal, and never while the pods have
no owner.` + stsHelp,
		Example:           a.examples("sts resume mysql -n db", "sts resume mysql -n db --abort"),
		Args:              oneStatefulSet,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, request, err := a.stsConnect(cmd, &flags, change.Request{Name: statefulSetName(args[0])})
			if err != nil {
				return err
			}
			pending, err := s.changer.Pending(cmd.Context(), request.Namespace, request.Name)
			if err != nil {
				return unchanged(request, err)
			} else if pending == nil {
				return s.conclude(s.changer.NothingPending(cmd.Context(), request))
			}
			flags.yes = flags.yes || pending.Unowned || !s.attended()
			return s.resume(cmd.Context(), pending, abort)
		},
	}
	cmd.Flags().BoolVar(&abort, "abort", false, "give the change up: keep or put back the original, and unpause its owners")
	flags.add(cmd)
	return cmd
}
