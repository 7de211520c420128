package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/squall-k8s/squall/internal/report"
)

const progressInterval = 100 * time.Millisecond

// progress is one line on standard error that rewrites itself. Off a terminal it is silent.
type progress struct {
	out   io.Writer
	width int

	mu    sync.Mutex
	shown time.Time
}

func (a *app) newProgress() *progress {
	if os.Getenv("TERM") == "dumb" {
		return &progress{}
	}
	return &progress{out: a.Err, width: terminalWidth(a.Err)}
}

func (p *progress) show(text string) {
	if p.width == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.shown) >= progressInterval {
		p.shown = time.Now()
		fmt.Fprintf(p.out, "\r\x1b[K%.*s", p.width-1, report.Printable(text))
	}
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.shown.IsZero() {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
