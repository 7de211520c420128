package report

import (
	"strings"

	"github.com/squall-k8s/squall/internal/backup/etcd"
	"github.com/squall-k8s/squall/internal/backup/store"
)

// restoreStep is a sentence, and the commands that it is about.
type restoreStep struct {
	say      string
	commands []string
}

func (v *EtcdVerification) restoreSteps() (steps []restoreStep) {
	fetch, restore := v.restoreCommands()
	if len(fetch) > 0 {
		steps = append(steps, restoreStep{"Get the plain snapshot, as a file that only you can read:", fetch})
	}
	say := "Stop every API server and etcd member, run " + choose(len(restore) > 1, "on each member its own line", "this") + ", and start etcd on the new directory."
	return append(steps, restoreStep{say + choose(len(v.Best.Contents.Members) > 0, " Names and URLs are as the snapshot has them.", ""), restore})
}

// restoreCommands returns those that make a plain local file of the best snapshot, and that of each member.
func (v *EtcdVerification) restoreCommands() (fetch, restore []string) {
	t, file := v.Best, v.Best.Where
	if strings.HasPrefix(file, "s3://") {
		file = "./" + t.Name
		fetch = append(fetch, "aws s3 cp "+shellWord(t.Where)+" "+shellWord(file)+s3Flags(t.Where, v.S3, "--endpoint-url", "--region", "--ca-bundle"))
	} else if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	if len(t.Layers) > 0 {
		// The name is one that no snapshot of the user's has, as the shell would overwrite that.
		plainFile := "./" + t.Name + ".unpacked"
		fetch, file = append(fetch, unpackCommand(file, t.Layers)+" > "+shellWord(plainFile)), plainFile
	}
	if len(fetch) > 0 {
		fetch = append([]string{"umask 077"}, fetch...)
	}
	// Without the bump, controllers keep caches from a later revision than etcd's, and never hear of the change.
	command := "etcdutl snapshot restore " + shellWord(file) + choose(t.Hash == "", " --skip-hash-check", "") +
		" --data-dir /var/lib/etcd-restored --bump-revision 1000000000 --mark-compacted"
	var cluster []string
	for _, member := range t.Contents.Members {
		for _, url := range member.PeerURLs {
			cluster = append(cluster, member.Name+"="+url)
		}
	}
	for _, member := range t.Contents.Members {
		restore = append(restore, command+" --name "+shellWord(member.Name)+" --initial-advertise-peer-urls "+shellWord(strings.Join(member.PeerURLs, ","))+
			" --initial-cluster "+shellWord(strings.Join(cluster, ",")))
	}
	if len(restore) == 0 {
		restore = []string{command}
	}
	return fetch, restore
}

// s3Flags passes the user's flags on to a printed command, which without them would go to Amazon.
func s3Flags(location string, options store.S3Options, endpoint, region, caCert string) (text string) {
	if options.Endpoint != "" && !strings.Contains(options.Endpoint, "://") {
		options.Endpoint = "https://" + options.Endpoint
	}
	for _, flag := range [][2]string{{endpoint, options.Endpoint}, {region, options.Region}, {caCert, options.CACert}} {
		if flag[1] != "" && strings.HasPrefix(location, "s3://") {
			text += " " + flag[0] + " " + shellWord(flag[1])
		}
	}
	return text
}

func unpackCommand(file string, layers []etcd.Layer) string {
	var pipeline []string
	for i, layer := range layers {
		input := choose(i == 0, " < "+shellWord(file), "")
		switch {
		case layer.Packing == etcd.Tar:
			pipeline = append(pipeline, "tar -xOf - -- "+shellWord(layer.Entry)+input)
		case layer.Packing == etcd.Zip && i == 0:
			pipeline = append(pipeline, "unzip -p "+shellWord(file)+" "+shellWord(choose(strings.HasPrefix(layer.Entry, "-"), `\`, "")+layer.Entry))
		case layer.Packing == etcd.Zip: // unzip reads no pipe
			pipeline = append(pipeline, "bsdtar -xOf - -- "+shellWord(layer.Entry))
		default:
			pipeline = append(pipeline, string(layer.Packing)+" -dc"+input)
		}
	}
	return strings.Join(pipeline, " | ")
}
