// Command squall tells what breaks when a Kubernetes node or zone fails. Installed as kubectl-squall, it is
// a kubectl plugin.
package main

import (
	"context"
	"io"
	"log"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/cli"
)

func main() {
	etcd.ServeChild()
	// client-go logs errors that it also returns, and squall reports those in its own words.
	klog.SetLogger(logr.Discard())
	// Helm's warnings quote values, which may be secret.
	log.SetOutput(io.Discard)
	cli.PaceCollector()
	os.Exit(cli.Run(context.Background(), os.Args, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
