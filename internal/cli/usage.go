package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/squall-k8s/squall/internal/spelling"
)

// Mistakes on the command line are worded here, and not by cobra, so that all commands answer alike.

// nameOf returns a command as it is typed after the program, such as "backup coverage".
func nameOf(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), cmd.Root().CommandPath()+" ")
}

func seeHelp(cmd *cobra.Command) string { return "see `" + cmd.CommandPath() + " --help`" }

// withSubcommands makes a misspelt subcommand an error. Cobra would print the help and succeed, and so would a cron job.
func withSubcommands(group *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	group.AddCommand(commands...)
	group.Flags().SetInterspersed(false) // the flags after a misspelt command are not the mistake
	group.Args = knownCommand
	group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return group
}

// knownCommand takes the words that are left once the deepest command has been found.
func knownCommand(group *cobra.Command, rest []string) error {
	if len(rest) == 0 {
		return nil
	}
	var names []string
	for _, sub := range group.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return fmt.Errorf("unknown command %q for `%s`\n%s", rest[0], group.CommandPath(), spelling.Suggest(rest[0], names))
}

// takesNoArguments refuses them, with a hint at the flag that was probably left out.
func takesNoArguments(hint string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("%s takes no arguments, but got %q\n%s", nameOf(cmd), args[0], hint)
		}
		return nil
	}
}

// noArguments catches a file that was named without -f, which would otherwise send the command to the live cluster.
func noArguments(cmd *cobra.Command, args []string) error {
	return takesNoArguments("to read a saved cluster, use -f PATH")(cmd, args)
}

// notTogether refuses two flags at once.
func notTogether(cmd *cobra.Command, a, b string) {
	checkFlags(cmd, func(given func(string) bool) error {
		if given(a) && given(b) {
			return fmt.Errorf("--%s and --%s do not go together\ngive one of them", a, b)
		}
		return nil
	})
}

// onlyTogether refuses one of two flags without the other.
func onlyTogether(cmd *cobra.Command, a, b string) {
	checkFlags(cmd, func(given func(string) bool) error {
		if given(a) != given(b) {
			return fmt.Errorf("--%s and --%s go together\ngive both, or neither", a, b)
		}
		return nil
	})
}

func checkFlags(cmd *cobra.Command, check func(given func(string) bool) error) {
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := check(cmd.Flags().Changed); err != nil || earlier == nil {
			return err
		}
		return earlier(cmd, args)
	}
}

// What does not look like this is not repeated: it may be a URL with a login, or mysql's -pPASSWORD.
var (
	flagName   = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
	plainValue = regexp.MustCompile(`^(-?\d|[A-Za-z])[\w.]{0,15}$`)
)

// flagError stands in for pflag's errors, which quote all that was typed.
func flagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		value := ""
		if plainValue.MatchString(invalid.GetValue()) {
			value = fmt.Sprintf(" %q", invalid.GetValue())
		}
		return fmt.Errorf("invalid value%s for --%s: %s\n%s", value, invalid.GetFlag().Name, wanted(invalid), seeHelp(cmd))
	}
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return fmt.Errorf("--%s needs a value\n%s", missing.GetFlag().Name, seeHelp(cmd))
	}
	switch unknown, ok := errors.AsType[*pflag.NotExistError](err); {
	case ok && unknown.GetSpecifiedShortnames() != "":
		return fmt.Errorf("unknown flag: -%s\n%s", unknown.GetSpecifiedName(), seeHelp(cmd))
	case ok && flagName.MatchString(unknown.GetSpecifiedName()):
		name := "--" + unknown.GetSpecifiedName()
		return fmt.Errorf("unknown flag: %s\n%s\n%s", name, spelling.DidYouMean(nearestFlags(cmd, name)), seeHelp(cmd))
	}
	return fmt.Errorf("a flag is not known, and is not shown as it may hold a password\n%s", seeHelp(cmd))
}

func wanted(invalid *pflag.InvalidValueError) string {
	switch invalid.GetFlag().Value.Type() {
	case "int":
		return "want a whole number"
	case "bool":
		return "want true or false"
	}
	return invalid.Unwrap().Error()
}

func nearestFlags(cmd *cobra.Command, name string) (near []string) {
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	for _, name := range spelling.Nearest(strings.TrimPrefix(name, "--"), names) {
		near = append(near, "--"+name)
	}
	return near
}
