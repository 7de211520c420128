package replica

import (
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// standIn answers each connection with the same bytes, and then keeps silent.
func standIn(t *testing.T, answer []byte) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			defer conn.Close()
			_, _ = conn.Write(answer) // the client reports what goes wrong
		}
	}()
	return listener.Addr().String()
}

func TestServersThatEchoOrKeepSilent(t *testing.T) {
	isolate(t)
	const echo = "the password hunter2 is wrong"
	mysqlError := append([]byte{byte(3 + len(echo)), 0, 0, 0, 0xff, 0x15, 0x04}, echo...)
	postgresError, err := (&pgproto3.ErrorResponse{Severity: "FATAL", Code: "28P01", Message: echo}).Encode(nil)
	if err != nil {
		t.Fatal(err)
	}
	const scrubbed, silent = "the password *** is wrong", "no answer within --timeout"
	for _, c := range []struct {
		url, want string
		timeout   time.Duration
	}{
		{"mysql://u:hunter2@" + standIn(t, mysqlError) + "?defaults-file=" + os.DevNull, scrubbed, time.Minute},
		{"postgres://u:hunter2@" + standIn(t, postgresError) + "?sslmode=disable", scrubbed, time.Minute},
		{"mysql://u:hunter2@" + standIn(t, nil) + "?defaults-file=" + os.DevNull, silent, 50 * time.Millisecond},
		{"postgres://u:hunter2@" + standIn(t, nil), silent, 50 * time.Millisecond},
	} {
		if _, err := Check(t.Context(), Options{Replica: c.url, Timeout: c.timeout}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.url, err, c.want)
		}
	}
}

func TestMySQLDialect(t *testing.T) {
	for version, wantOld := range map[string]bool{"5.7.44-log": true, "8.0.21": true, "8.0.22": false, "8.0.36-28": false, "8.4.2": false, "9.1.0": false} {
		if old, err := mysqlDialect(version); err != nil || old != wantOld {
			t.Errorf("%s: old terms %v, %v", version, old, err)
		}
	}
	for version, want := range map[string]string{"10.11.14-MariaDB-0+deb12u2": "MariaDB", "5.6.51": "5.7 or later", "": "5.7 or later"} {
		if _, err := mysqlDialect(version); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", version, err, want)
		}
	}
}
