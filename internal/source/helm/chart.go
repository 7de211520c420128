// Package helm renders charts as "helm template" does, and finds the values that a chart never reads.
//
// Helm's libraries warn through the standard logger, and quote values there. A program must discard that log.
package helm

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/squall-k8s/squall/internal/userfile"
)

const chartFile = "Chart.yaml"

// Chart is a chart with its subcharts. It never changes, and may be rendered by many goroutines at once.
type Chart struct {
	// path is the folder that holds Chart.yaml, as the user would name it. It may lead through archives, or be a URL.
	path string
	// onDisk says that it is a real directory.
	onDisk bool
	// own has no dependencies attached.
	own       *chart.Chart
	subcharts []*Chart
	// noDefaults keeps own's values from the templates. They still say which keys the chart has.
	noDefaults bool
}

// Name is the name in Chart.yaml.
func (c *Chart) Name() string { return c.own.Name() }

// Version is the version in Chart.yaml.
func (c *Chart) Version() string { return c.own.Metadata.Version }

// IsLibrary says that the chart only lends templates to others, and cannot be rendered.
func (c *Chart) IsLibrary() bool { return c.own.Metadata.Type == "library" }

// IsChart says whether path is a directory with a Chart.yaml, or an archive of one, whatever its name.
func IsChart(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if info.IsDir() {
		info, err := os.Stat(filepath.Join(path, chartFile))
		return err == nil && !info.IsDir()
	}
	return info.Mode().IsRegular() && isChartArchive(path)
}

// Load reads a chart's directory or archive. Dependencies that it lacks are an error only once it is rendered.
func Load(path string) (*Chart, error) {
	c, err := load(filepath.Clean(path), newAllowance())
	if err != nil {
		return nil, fmt.Errorf("load chart %s: %w", path, err)
	}
	return c, nil
}

func load(path string, left *allowance) (*Chart, error) {
	name := filepath.ToSlash(path)
	info, err := os.Stat(path)
	if err != nil {
		return nil, userfile.Cause(err)
	}
	if info.IsDir() {
		files, err := readDirectory(path, left)
		if err != nil {
			return nil, err
		}
		return assemble(name, true, files, left, 0)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("neither a directory nor an archive")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, userfile.Cause(err)
	}
	defer file.Close()
	top, files, err := readArchive(file, left)
	if err != nil {
		return nil, err
	}
	return assemble(name+"/"+top, false, files, left, 0)
}

// within is path.Join for a folder that may be a URL.
func within(folder, name string) string {
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

// assemble loads subcharts itself, because Helm's loader forgets where each came from and gives each archive a new allowance.
func assemble(folder string, onDisk bool, files []*archive.BufferedFile, left *allowance, depth int) (*Chart, error) {
	if depth > maxChartDepth {
		return nil, fmt.Errorf("subcharts are nested past the limit of %d deep", maxChartDepth)
	}
	var own []*archive.BufferedFile
	below := map[string][]*archive.BufferedFile{}
	for _, file := range files {
		if rest, ok := strings.CutPrefix(file.Name, "charts/"); ok && path.Ext(rest) != ".prov" {
			entry, name, _ := strings.Cut(rest, "/")
			below[entry] = append(below[entry], &archive.BufferedFile{Name: name, Data: file.Data})
			continue
		}
		switch file.Name {
		case chartFile, "Chart.lock", "values.yaml", "requirements.yaml", "requirements.lock":
			text, _, failure := parseYAML(file.Data)
			if failure != nil {
				return nil, failure.at(position{File: within(folder, file.Name), Line: 1})
			}
			file.Data = text
		}
		own = append(own, file)
	}
	loaded, err := loader.LoadFiles(own)
	if err != nil {
		return nil, loadError(folder, depth, err)
	}
	if version := loaded.Metadata.APIVersion; version != chart.APIVersionV1 && version != chart.APIVersionV2 {
		return nil, fmt.Errorf("%s: apiVersion %.20q is not supported, only v1 and v2", within(folder, chartFile), version)
	}

	c := &Chart{path: folder, onDisk: onDisk, own: loaded}
	for _, entry := range slices.Sorted(maps.Keys(below)) {
		if strings.IndexAny(entry, "_.") == 0 {
			continue
		}
		files, at := below[entry], within(folder, "charts/"+entry)
		packed := files[0].Name == ""
		if packed {
			if path.Ext(entry) != ".tgz" {
				return nil, fmt.Errorf("%s is neither a chart's directory nor a .tgz", at)
			}
			var top string
			if top, files, err = readArchive(bytes.NewReader(files[0].Data), left); err != nil {
				return nil, fmt.Errorf("%s: %w", at, err)
			}
			at += "/" + top
		}
		sub, err := assemble(at, onDisk && !packed, files, left, depth+1)
		if err != nil {
			return nil, err
		}
		c.subcharts = append(c.subcharts, sub)
	}
	return c, nil
}

func loadError(folder string, depth int, err error) error {
	if strings.HasPrefix(err.Error(), "cannot load values.yaml") {
		return fmt.Errorf("%s: %w", within(folder, "values.yaml"), errNotValues)
	}
	if depth > 0 {
		return fmt.Errorf("%s: %w", folder, err)
	}
	return err
}
