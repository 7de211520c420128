package config

import (
	"github.com/squall-k8s/squall/internal/declared"
	"github.com/squall-k8s/squall/internal/timing"
)

func (p *parser) backups() shape {
	return set(&p.RPOs, rpo, func(r *declared.RPO) declared.Selector { return r.Selector })
}

func rpo(r *declared.RPO) shape {
	age := scalar(func(text string) (err error) {
		r.Age, err = timing.ParsePositive(text)
		return err
	})
	age.schema.Type = []string{"string"}
	return record(
		optional("namespace", text(&r.Namespace, checkPattern), "A namespace, or a pattern such as team-*. Without it, every namespace."),
		optional("name", text(&r.Name, checkPattern), "A claim's name, or a pattern such as data-db-*. Without it, every claim."),
		required("rpo", age, "How old its last good copy may be, such as 90m, 24h or 7d."),
	)
}
