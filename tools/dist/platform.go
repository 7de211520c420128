package main

import (
	"fmt"
	"slices"
	"strings"
)

type platform struct{ os, arch string }

func (p platform) String() string { return p.os + "/" + p.arch }

func (p platform) binary() string {
	if p.os == "windows" {
		return "squall.exe"
	}
	return "squall"
}

// parsePlatforms takes commas or spaces between the names, and none for all. Their order does not matter.
func parsePlatforms(list string) ([]platform, error) {
	all := []platform{{"linux", "amd64"}, {"windows", "amd64"}, {"darwin", "arm64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"windows", "arm64"}}
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	for _, name := range names {
		if !slices.ContainsFunc(all, func(p platform) bool { return p.String() == name }) {
			return nil, fmt.Errorf("platform %q is not one of %v", name, all)
		}
	}
	return slices.DeleteFunc(all, func(p platform) bool { return len(names) > 0 && !slices.Contains(names, p.String()) }), nil
}
