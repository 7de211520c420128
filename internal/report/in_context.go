package report

import (
	"slices"
	"strings"
)

// inContext aims a command, or each of several that && joins, at the cluster that the report is of. Pasted as it
// was, it would act on whichever is current.
func inContext(command, context string) string {
	if context == "" {
		return command
	}
	var aimed strings.Builder
	flag, quoted := " --context="+shellWord(context), false
	for i := range len(command) {
		// Outside quotes, shellWord writes a quote as \'.
		if command[i] == '\'' && (quoted || !strings.HasSuffix(command[:i], `\`)) {
			quoted = !quoted
		} else if !quoted && strings.HasPrefix(command[i:], " && ") {
			aimed.WriteString(flag)
		}
		aimed.WriteByte(command[i])
	}
	return aimed.String() + flag
}

func allInContext(commands []string, context string) []string {
	aimed := slices.Clone(commands)
	for i := range aimed {
		aimed[i] = inContext(aimed[i], context)
	}
	return aimed
}
