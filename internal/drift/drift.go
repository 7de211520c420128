// Package drift holds a repository against a cluster.
package drift
