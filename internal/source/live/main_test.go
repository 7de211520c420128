package live

import (
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
)

// TestMain silences client-go, as the command does.
func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	m.Run()
}
