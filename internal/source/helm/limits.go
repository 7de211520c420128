package helm

import "time"

// docs/inputs.md states these.
const (
	mebibyte = 1 << 20

	// A chart and all its subcharts share one allowance, so that archives within archives cannot multiply it.
	maxChartBytes = 100 * mebibyte
	maxChartFiles = 20_000
	maxChartDepth = 16
	// Aliases use one subchart many times, at every level.
	maxSubcharts = 1000

	maxYAMLBytes = 8 * mebibyte
	maxYAMLDepth = 200
	// Aliases may add this many nodes, and maxYAMLBytes of text, to what is written.
	maxAliasedNodes = 200_000
	maxSetItems     = 200_000

	// The parser of templates recurses, and a stack that overflows cannot be recovered.
	maxActions       = 50_000
	maxTemplateDepth = 200

	maxRenderTime = 30 * time.Second
	// A step is an action, or a turn of a loop.
	maxSteps = 2_000_000
	// Helm counts only the calls of include, and only for each name.
	maxCallDepth = 1000
	maxTplDepth  = 50
	// Text counts each time that it is made, so what an include writes counts again when its caller indents it.
	maxMadeBytes  = 256 * mebibyte
	maxValueBytes = 32 * mebibyte
	maxObjects    = 20_000

	maxIndexBytes = 64 * mebibyte
	maxFetchTime  = 5 * time.Minute
)
