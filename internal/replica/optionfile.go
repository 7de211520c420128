package replica

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/squall-k8s/squall/internal/userfile"
)

// maxOptionFiles ends a loop of includes.
const maxOptionFiles = 100

// option is a setting of a MySQL option file, or one of its directives "!include" and "!includedir".
type option struct {
	group, name, value string
}

// optionFiles gathers the settings of some groups. The last value of each wins.
type optionFiles struct {
	groups []string
	values map[string]string
	read   int
}

// readOptionFiles reads the file that is named, or else those of the usual ones that are there for this user.
func readOptionFiles(named, groupSuffix string) (map[string]string, error) {
	files := optionFiles{groups: []string{"client", "mysql", "client" + groupSuffix, "mysql" + groupSuffix}, values: map[string]string{}}
	if named != "" {
		return files.values, files.add(named)
	}
	usual := []string{"/etc/my.cnf", "/etc/mysql/my.cnf"}
	if home := os.Getenv("MYSQL_HOME"); home != "" {
		usual = append(usual, filepath.Join(home, "my.cnf"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		usual = append(usual, filepath.Join(home, ".my.cnf"))
	}
	return files.values, files.addPresent(usual...)
}

// addPresent passes over files that are absent or are another user's, as the mysql client does.
func (f *optionFiles) addPresent(paths ...string) error {
	for _, path := range paths {
		if err := f.add(path); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

func (f *optionFiles) add(path string) error {
	if f.read++; f.read > maxOptionFiles {
		return fmt.Errorf("%s: more than %d option files; does one include itself?", path, maxOptionFiles)
	}
	text, err := userfile.Read(path)
	if err != nil {
		return err
	}
	options, err := parseOptions(string(text))
	if err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	for _, o := range options {
		switch {
		case o.name == "!include":
			err = f.addPresent(o.value)
		case o.name == "!includedir":
			paths, _ := fs.Glob(os.DirFS(o.value), "*.cnf") // it fails only on a bad pattern
			for i := range paths {
				paths[i] = filepath.Join(o.value, paths[i])
			}
			err = f.addPresent(paths...)
		case slices.Contains(f.groups, o.group):
			f.values[o.name] = o.value
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// parseOptions follows mysys/my_default.cc of MySQL 8. Its errors start with a line number, and quote nothing.
func parseOptions(text string) (options []option, err error) {
	group := ""
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '!':
			directive := strings.Fields(line)[0]
			path := strings.TrimSpace(line[len(directive):])
			if directive != "!include" && directive != "!includedir" || path == "" {
				return nil, fmt.Errorf("%d: want !include FILE or !includedir DIR", i+1)
			}
			options = append(options, option{group, directive, path})
		case line[0] == '[':
			name, _, closed := strings.Cut(line[1:], "]")
			if group = strings.ToLower(strings.TrimSpace(name)); !closed || group == "" {
				return nil, fmt.Errorf("%d: want a group's name in brackets, such as [client]", i+1)
			}
		case group == "":
			return nil, fmt.Errorf("%d: an option comes before any group, such as [client]", i+1)
		default:
			// An option with no value is a switch, or for "password" a request to be asked. Neither matters here.
			if name, value, ok := strings.Cut(withoutComment(line), "="); ok {
				name = strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(name), "_", "-"), "loose-")
				options = append(options, option{group, name, optionValue(strings.TrimSpace(value))})
			}
		}
	}
	return options, nil
}

func withoutComment(line string) string {
	var quote byte
	escaped := false
	for i := range len(line) {
		switch c := line[i]; {
		case c == '#' && quote == 0:
			return line[:i]
		case escaped:
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
		escaped = quote != 0 && line[i] == '\\' && !escaped
	}
	return line
}

func optionValue(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		text = text[1:last]
	}
	return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, "'", `\\`, `\`).Replace(text)
}
