package config

import (
	"errors"
	"time"

	"github.com/squall-k8s/squall/internal/timing"
)

func (p *parser) etcdBackups() shape {
	age := func(to *time.Duration) shape {
		return scalar(func(text string) (err error) {
			if *to != 0 {
				return errors.New("an earlier document sets it too")
			}
			*to, err = timing.ParsePositive(text)
			return err
		})
	}
	return record(
		optional("maxAge", age(&p.EtcdBackups.MaxAge), "How old the newest snapshot may be. The default is 7h."),
		optional("maxUnverifiedAge", age(&p.EtcdBackups.MaxUnverifiedAge), "How long ago a snapshot may last have been restored. The default is 8d."),
	)
}
