package declared

// Console is how to reach a machine when the cluster cannot help. It holds no credentials.
type Console struct {
	// Target is node/NAME, external/NAME, or a domain such as hypervisor/pve1.
	Target string
	// URL is a web console, SSH is [USER@]HOST, and IPMI the same for its management controller. Any may be "".
	URL, SSH, IPMI string
	Note           string
	Line           int
}
