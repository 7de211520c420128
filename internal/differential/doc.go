// Package differential holds the test that judges the engine by a real control plane. Each seed makes a random
// cluster, predicts a failure, inflicts it, and compares. The mode is the seed modulo 6, in the order of sim.Modes.
//
//	go test ./internal/differential                      # one short seed for each mode
//	go test ./internal/differential -v -timeout 0 -seeds 1-200 -parallel 8 -save DIR
//
// A seed fixes the objects and the failure, but not where the scheduler puts the pods. To look into a
// disagreement, use the cluster that -save keeps rather than the seed.
package differential
