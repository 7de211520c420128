package replica

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	uuidA = "aaaaaaaa-0000-0000-0000-000000000000"
	uuidB = "bbbbbbbb-0000-0000-0000-000000000000"
)

func gtids(t rapid.TB, text string) GTIDSet {
	t.Helper()
	set, err := ParseGTIDSet(text)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// naiveSet lists every transaction.
type naiveSet map[string]bool

func (n naiveSet) String() string {
	var text strings.Builder
	for gtid := range n {
		text.WriteString(gtid + ",")
	}
	return text.String()
}

func drawSet(t *rapid.T) (GTIDSet, naiveSet) {
	text, naive := "", naiveSet{}
	for range rapid.IntRange(0, 8).Draw(t, "entries") {
		from := rapid.SampledFrom([]string{uuidA, uuidA + ":tag", uuidB}).Draw(t, "origin")
		first := rapid.IntRange(1, 25).Draw(t, "first")
		last := first + rapid.IntRange(0, 8).Draw(t, "more")
		text += fmt.Sprintf("%s:%d-%d,\n", from, first, last)
		for n := first; n <= last; n++ {
			naive[fmt.Sprint(from, ":", n)] = true
		}
	}
	return gtids(t, text), naive
}

func listed(set GTIDSet) naiveSet {
	naive := naiveSet{}
	for from, spans := range set {
		for _, span := range spans {
			for n := span.first; n <= span.last; n++ {
				naive[fmt.Sprint(strings.TrimSuffix(from.uuid+":"+from.tag, ":"), ":", n)] = true
			}
		}
	}
	return naive
}

func TestGTIDArithmeticAgainstNaiveTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, naiveA := drawSet(t)
		b, naiveB := drawSet(t)
		union, rest := maps.Clone(naiveA), maps.Clone(naiveA)
		maps.Copy(union, naiveB)
		maps.DeleteFunc(rest, func(gtid string, _ bool) bool { return naiveB[gtid] })
		check := func(name string, got GTIDSet, want naiveSet) {
			if !maps.Equal(listed(got), want) || got.String() != gtids(t, want.String()).String() {
				t.Fatalf("%s of %s and %s is %s, want %s", name, a, b, got, want)
			}
		}
		check("the union", a.Union(b), union)
		check("the difference", a.Minus(b), rest)
		check("the first", a, naiveA)
		check("the second", b, naiveB)
		if a.Within(b) != (len(rest) == 0) {
			t.Fatalf("%s within %s is %v", a, b, a.Within(b))
		}
	})
}

func TestParseGTIDSet(t *testing.T) {
	text := strings.ToUpper(uuidB) + ":7:1-3:4,\n" + uuidA + ":1:Late:5-6:early:2"
	if got, want := gtids(t, text).String(), uuidA+":1:early:2:late:5-6,"+uuidB+":1-4:7"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, bad := range []string{"0-1-100", uuidA + ":0", uuidA + ":5-4", uuidA + ":1-", uuidA + ":9223372036854775807", uuidA + ":1:a-b"} {
		if set, err := ParseGTIDSet(bad); err == nil {
			t.Errorf("%q was read as %s", bad, set)
		}
	}
}

func FuzzParseGTIDSet(f *testing.F) {
	f.Add(uuidA+":1-5:tag:3,\n"+uuidB+":9223372036854775806", uuidA+":2:4-9")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, badA := ParseGTIDSet(first)
		b, badB := ParseGTIDSet(second)
		if badA != nil || badB != nil {
			return
		}
		if again := gtids(t, a.String()); again.String() != a.String() || !a.Within(again) {
			t.Errorf("%s reads back as %s", a, again)
		}
		if whole := a.Minus(b).Union(b); whole.String() != a.Union(b).String() {
			t.Errorf("(a - b) + b is %s, but a + b is %s", whole, a.Union(b))
		}
	})
}
