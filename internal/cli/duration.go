package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/squall-k8s/squall/internal/timing"
)

// duration is a flag that is written as in the config.
type duration struct {
	value *time.Duration
	parse func(string) (time.Duration, error)
}

// addDuration adds a flag that may be 0.
func addDuration(flags *pflag.FlagSet, into *time.Duration, name string, value time.Duration, usage string) {
	*into = value
	flags.Var(duration{into, timing.Parse}, name, usage)
}

func addPositiveDuration(flags *pflag.FlagSet, into *time.Duration, name string, value time.Duration, usage string) {
	*into = value
	flags.Var(duration{into, timing.ParsePositive}, name, usage)
}

// Type is the placeholder in the help.
func (duration) Type() string { return "DURATION" }

func (d duration) Set(text string) (err error) {
	*d.value, err = d.parse(text)
	return err
}

// String writes 2m for 2m0s. The help leaves out a default of "0".
func (d duration) String() string {
	switch value := *d.value; {
	case value == 0:
		return "0"
	case value%time.Hour == 0:
		return fmt.Sprintf("%dh", value/time.Hour)
	case value%time.Minute == 0:
		return strings.TrimSuffix(value.String(), "0s")
	default:
		return value.String()
	}
}
