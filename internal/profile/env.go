package profile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxRounds bounds how often one entry of a profile is repeated for one resource.
const maxRounds = 1000

// Env holds the variables that expressions start from. The zero value has none.
type Env struct{ last *variable }

type variable struct {
	name  string
	value *Value
	// index is its place in the list that it came from.
	index int
	outer *variable
}

// ResourceEnv returns the variables that a profile's expressions start from. pod stands for each pod's name.
func ResourceEnv(name, pod string, resource *Value) Env {
	return Env{}.With("name", StringValue(name)).With("pod", StringValue(pod)).With("metadata", resource.Get("metadata")).With("spec", resource.Get("spec"))
}

// With returns the environment with one more variable.
func (env Env) With(name string, value *Value) Env { return Env{&variable{name, value, 0, env.last}} }

// Eval returns nil for an expression that is empty or malformed, or that names nothing which is set.
func (env Env) Eval(e Expr) *Value {
	c, err := e.parse()
	if err != nil {
		return nil
	}
	left, right := env.first(c.left), env.first(c.right)
	switch c.operator {
	case "==":
		return boolValue(left != nil && left.String() == right.String())
	case ">":
		x, xIsCount := left.Count()
		y, yIsCount := right.Count()
		return boolValue(xIsCount && yIsCount && x > y)
	case "has":
		return boolValue(left != nil && left.has(right.String()))
	}
	return left
}

// Stated is Eval with no defaults: it returns nil unless the resource itself gives the value.
func (env Env) Stated(e Expr) *Value {
	c, _ := e.parse() // a malformed one has no alternatives
	return env.first(slices.DeleteFunc(c.left, func(word string) bool {
		_, isLiteral := literal(word)
		return isLiteral
	}))
}

func (env Env) first(alternatives []string) *Value {
	for _, word := range alternatives {
		if value := env.term(word); value != nil {
			return value
		}
	}
	return nil
}

func (env Env) term(word string) *Value {
	if value, ok := literal(word); ok {
		return value
	}
	steps, v := stepPattern.FindAllString(word, -1), env.last
	for v != nil && (len(steps) == 0 || v.name != steps[0]) {
		v = v.outer
	}
	if v == nil {
		return nil
	}
	if len(steps) == 2 && steps[1] == "#" {
		return numberValue(v.index)
	}
	value := v.value
	for _, step := range steps[1:] {
		value = env.step(value, strings.Trim(step, "[]"))
	}
	return value
}

// step takes a member of an object, or the first item of a list for which "key=value" is true.
func (env Env) step(from *Value, step string) *Value {
	key, word, isFilter := strings.Cut(step, "=")
	if !isFilter {
		return from.Get(key)
	}
	want, items := env.term(word), from.items()
	if at := slices.IndexFunc(items, func(item *Value) bool { return item.Get(key).String() == want.String() }); at >= 0 && want != nil {
		return items[at]
	}
	return nil
}

// Text returns "" if an expression in the text gives nothing.
func (env Env) Text(t Text) string {
	parts, _ := t.split() // a malformed one has no parts
	for i := 1; i < len(parts); i += 2 {
		if parts[i] = env.Eval(Expr(parts[i])).String(); parts[i] == "" {
			return ""
		}
	}
	return strings.Join(parts, "")
}

// Labels returns those that have a value.
func (env Env) Labels(labels Labels) map[string]string {
	set := make(map[string]string, len(labels))
	for key, text := range labels {
		if value := env.Text(text); value != "" {
			set[key] = value
		}
	}
	return set
}

// Rounds returns an environment for each round of r.For, whether or not its conditions hold.
func (env Env) Rounds(r Repeat) ([]Env, error) {
	rounds := []Env{env}
	for _, binding := range r.For {
		name, each, e, err := binding.parse()
		if err != nil {
			return nil, err
		}
		var inner []Env
		for _, outer := range rounds {
			values := []*Value{outer.Eval(e)}
			if each {
				if values, err = members(values[0]); err != nil {
					return nil, fmt.Errorf("%s %w", e, err)
				}
			}
			for i, value := range values {
				inner = append(inner, Env{&variable{name, value, i, outer.last}})
			}
			if len(inner) > maxRounds {
				return nil, fmt.Errorf("%s makes more than %d groups", e, maxRounds)
			}
		}
		rounds = inner
	}
	return rounds, nil
}

// Holding returns the rounds of r in which its conditions hold.
func (env Env) Holding(r Repeat) ([]Env, error) {
	all, err := env.Rounds(r)
	return slices.DeleteFunc(all, func(env Env) bool { return !env.Holds(r) }), err
}

// members returns the items of a list, or the numbers below a count.
func members(v *Value) (values []*Value, err error) {
	if v == nil || v.isList() {
		return v.items(), nil
	}
	n, ok := v.Count()
	if !ok {
		return nil, errors.New("is neither a list nor a count")
	}
	for i := range min(n, maxRounds+1) {
		values = append(values, numberValue(i))
	}
	return values, nil
}

// Holds reports whether the conditions of r do.
func (env Env) Holds(r Repeat) bool {
	return !slices.ContainsFunc(r.When, func(e Expr) bool { return !env.Eval(e).Holds() }) &&
		!slices.ContainsFunc(r.Unless, func(e Expr) bool { return env.Eval(e).Holds() })
}
