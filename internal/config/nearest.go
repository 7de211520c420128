package config

import (
	"cmp"
	"fmt"

	"github.com/squall-k8s/squall/internal/spelling"
)

// unknown is the error for a word that is none of the known ones. What is a noun, such as "key".
func unknown(what, word string, known []string) error {
	return fmt.Errorf("unknown %s %.60q; %s", what, word, cmp.Or(spelling.Suggest(word, known), "none is declared"))
}
