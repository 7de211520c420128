package main

import (
	"bytes"
	"os"
	"runtime"

	"github.com/squall-k8s/squall/internal/cli"
	"github.com/squall-k8s/squall/internal/testcluster"
)

// answering runs an sts command at a terminal. Linux echoes to a pseudo-terminal's master what is written to it.
func (d *database) answering(answer string, wantStatus int, args ...string) printed {
	d.t.Helper()
	if runtime.GOOS != "linux" {
		d.t.Skip("it needs Linux's pseudo-terminals")
	}
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	d.must(err)
	defer func() { d.must(terminal.Close()) }()
	_, err = terminal.WriteString(answer + "\n")
	d.must(err)
	var out bytes.Buffer
	status := cli.Run(d.t.Context(), append([]string{"squall"}, d.arguments(args)...), cli.Streams{In: terminal, Out: &out, Err: &out})
	return d.ended(args, status, wantStatus, out.String())
}

func terminalCases() stsCases {
	return stsCases{
		"asks": func(d *database) {
			d.start(1)
			d.answering("", 2, "resize", "db", "--size", "20Gi").says("Go ahead?", "the answer was not yes")
			d.answering("n", 2, "resize", "db", "--size", "20Gi", "-o", "json").says("Plan", `"cause": "declined"`)
			if writes := d.proxy.takeWrites(); len(writes) > 0 {
				d.t.Errorf("it sent %v", writes)
			}
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Ignored))
			d.answering("Y", 2, "resize", "db", "--size", "20Gi", "--timeout", "1ms").says("stalled")
			d.answering("n", 2, "resume", "db").says("the answer was not yes")

			// Pods with no owner do not wait for an answer.
			d.orphan()
			d.must(d.c.SetResize(d.namespace, "data-db-0", testcluster.Online))
			d.answering("n", 0, "resume", "db")
			d.grown("20Gi")
		},
	}
}
