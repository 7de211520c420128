package redact_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/squall-k8s/squall/internal/redact"
)

func TestOrdinaryValuesAreShown(t *testing.T) {
	for name, values := range map[string][]string{
		"LOG_LEVEL":               {"debug", "WARN", "", "true", "by-hand", "RollingUpdate"},
		"CACHE":                   {"redis.shop.svc:6379", "http://cache:8080/v2/items", "us-east-1b", "10.0.0.7", "v1.34.3"},
		"key_buffer_size":         {"134217728", "4G"},
		"schedule":                {"*/5 * * * *"},
		"command":                 {"serve --port=80 --verbose", "sleep 3600"},
		"character_set_server":    {"utf8mb4"},
		"allow_passwordless_mode": {"false"},
	} {
		for _, value := range values {
			if got := redact.Value(name, value); got != value {
				t.Errorf("%s=%s is shown as %s", name, value, got)
			}
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	for name, values := range map[string][]string{
		"DB_PASSWORD": {"debug", "1234"},
		"API_KEY":     {"plain"},
		"pin":         {"1234"},
		"NOTE": {
			"hunter2", "postgres://app:plain@db/app", "https://hooks.example/T0001/B0X7Ab9", "https://a.example/?sig=plain", "correct horse battery staple",
			"correct-horse-battery", "mysql -pplain", "redis-cli -a plain", "run --token plain", "host=db password=plain", "123456789012", "topsecret",
		},
	} {
		for _, value := range values {
			if got := redact.Value(name, value); got != redact.Hidden {
				t.Errorf("%s=%s is shown as %s", name, value, got)
			}
		}
	}
	got := redact.Arguments([]string{"--port=80", "--password", "plain", "--db-key=plain", "-v"})
	if want := []string{"--port=80", "--password", redact.Hidden, "--db-key=" + redact.Hidden, "-v"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAGeneratedSecretIsHiddenWhereverItStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[A-Za-z0-9]{2,12}[a-z][0-9][A-Z][a-z][A-Za-z0-9]{4,20}`).Draw(t, "secret")
		text := strings.ReplaceAll(rapid.SampledFrom([]string{"$", "a=$", "$=a", "--x $", "--x=$", "http://h/$", "run -x$"}).Draw(t, "form"), "$", secret)
		for _, shown := range []string{redact.Value("x", text), strings.Join(redact.Arguments(strings.Fields(text)), " "), redact.OptionFile(text), redact.OptionFile("x=" + text)} {
			if strings.Contains(shown, secret) {
				t.Fatalf("%q is shown as %q", text, shown)
			}
		}
	})
}

// A snapshot of a snapshot must be the same bytes.
func FuzzOptionFile(f *testing.F) {
	f.Add("loose=1\n[mysqld]\r\nmax-connections = '5' # why\nskip_name_resolve\npassword=x\n!include /etc/a\n")
	f.Add("9=\r\"")
	f.Fuzz(func(t *testing.T, text string) {
		if once := redact.OptionFile(text); redact.OptionFile(once) != once {
			t.Errorf("%q becomes %q, and then %q", text, once, redact.OptionFile(once))
		}
	})
}
