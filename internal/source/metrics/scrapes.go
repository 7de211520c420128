package metrics

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/squall-k8s/squall/internal/vitals"
)

// scrapes sorts the samples of one text by the scrape that they are from. Labels tell processes apart in a
// federated text. In joined scrapes there are none, and the next scrape begins where a series comes again.
type scrapes struct {
	taken   time.Time
	all     []*scrape
	latest  map[process]*scrape
	samples int
}

type process struct {
	role   role
	labels uint64
}

// scrape is the series of one process at one time.
type scrape struct {
	role     role
	instance string
	series   map[seriesKey]*series
	seen     map[sampleKey]bool
}

type seriesKey struct {
	metric vitals.Metric
	labels uint64
}

type sampleKey struct {
	seriesKey
	bound float64
}

// series is a value or a histogram.
type series struct {
	value   vitals.Sample
	taken   time.Time
	call    vitals.Call
	buckets vitals.Histogram
}

func newScrapes(taken time.Time) *scrapes {
	return &scrapes{taken: taken, latest: map[process]*scrape{}}
}

func (c *scrapes) overfull() bool { return c.samples > maxSamples || len(c.all) > maxScrapes }

// add files a sample. It returns false for a bucket with no usable bound.
func (c *scrapes) add(s sample) bool {
	role := roleOf(s.series)
	if role == unread {
		return true
	}
	var key sampleKey
	metric, isBucket := strings.CutSuffix(string(s.series), bucketSuffix)
	if isBucket {
		var err error
		if key.bound, err = strconv.ParseFloat(s.labels[model.BucketLabel], 64); err != nil || math.IsNaN(key.bound) {
			return false
		}
		delete(s.labels, model.BucketLabel)
	}
	key.metric, key.labels = vitals.Metric(metric), model.LabelsToSignature(s.labels)

	c.samples++
	to := c.scrapeFor(role, key, s.labels)
	to.seen[key] = true
	entry := to.series[key.seriesKey]
	if entry == nil {
		entry = &series{call: callOf(s.labels)}
		to.series[key.seriesKey] = entry
	}
	if isBucket {
		entry.buckets = append(entry.buckets, vitals.Bucket{Bound: key.bound, Count: s.value})
	} else if !math.IsNaN(s.value) && !math.IsInf(s.value, 0) {
		entry.value, entry.taken = vitals.Sample{Value: s.value, Present: true}, cmp.Or(s.taken, c.taken)
	}
	return true
}

func (c *scrapes) scrapeFor(role role, key sampleKey, labels map[string]string) *scrape {
	instance := labels[model.InstanceLabel]
	// The series read from etcd have no labels of their own, so all that they carry name the member.
	from := process{role, key.labels}
	if role == apiServer {
		from.labels = model.LabelsToSignature(map[string]string{model.JobLabel: labels[model.JobLabel], model.InstanceLabel: instance})
	}
	latest := c.latest[from]
	// Every kind of process has a start time, so a second one need not be from another member.
	if latest == nil || latest.seen[key] && key.metric != vitals.StartTime {
		latest = &scrape{role: role, instance: instance, series: map[seriesKey]*series{}, seen: map[sampleKey]bool{}}
		c.latest[from], c.all = latest, append(c.all, latest)
	}
	return latest
}

func callOf(labels map[string]string) vitals.Call {
	return vitals.Call{
		Verb: labels["verb"], Group: labels["group"], Version: labels["version"], Resource: labels["resource"],
		Subresource: labels["subresource"], Scope: labels["scope"], Component: labels["component"],
	}
}

// readings returns the processes by instance, and then in the order of the text.
func (c *scrapes) readings() (r vitals.Readings) {
	slices.SortStableFunc(c.all, func(a, b *scrape) int { return cmp.Compare(a.instance, b.instance) })
	for _, s := range c.all {
		if s.role == apiServer {
			r.APIServers = append(r.APIServers, s.apiServer())
		} else if member, ok := s.etcdMember(); ok {
			r.Etcd = append(r.Etcd, member)
		}
	}
	return r
}
