package helm

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

// guard watches one rendering through the calls that instrument adds. It belongs to that rendering's goroutine.
type guard struct {
	ctx context.Context
	// frames are the templates that are running, outermost first. That of a tpl has no file.
	frames      []position
	tplDepth    int
	steps, made int
	// stopped is why the goroutine was ended.
	stopped error
	// unparsed has the errors of files that the engine will refuse too, if it comes to read them.
	unparsed map[string]error
	firstUse map[string]position
}

var errRenderTime = fmt.Errorf("rendering takes longer than the limit of %v", maxRenderTime)

// guarded runs work under a new guard.
func guarded(ctx context.Context, work func(*guard) (rendering, error)) (rendering, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxRenderTime, errRenderTime)
	defer cancel()
	g := &guard{ctx: ctx, unparsed: map[string]error{}, firstUse: map[string]position{}}
	var result rendering
	if err := g.run(func() (err error) {
		result, err = work(g)
		return err
	}); err != nil {
		return rendering{}, err
	}
	return result, nil
}

// run gives work a goroutine of its own, which the guard may end. If time runs out within one call of a library, run
// returns at once and the goroutine ends after that call.
func (g *guard) run(work func() error) error {
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if recover() != nil {
				err = errors.New("Helm's library failed on it") //nolint:staticcheck // a name
			}
			done <- errors.Join(g.stopped, err)
		}()
		err = work()
	}()
	select {
	case err := <-done:
		return err
	case <-g.ctx.Done():
		return context.Cause(g.ctx)
	}
}

// stop does not return. An error would be wrapped again at each level of a recursion, in quadratic space.
func (g *guard) stop(err error) {
	g.stopped = g.locate(err)
	runtime.Goexit()
}

// locate puts the innermost line in front of err, and the file that led there behind it.
func (g *guard) locate(err error) error {
	inner := len(g.frames) - 1
	for inner >= 0 && g.frames[inner].File == "" {
		inner--
	}
	if inner < 0 {
		return err
	}
	if inner < len(g.frames)-1 {
		err = fmt.Errorf("in the text given to tpl: %w", err)
	}
	if g.frames[inner].File != g.file() {
		return fmt.Errorf("%s: %w (reached from %s)", g.frames[inner], err, g.frames[0])
	}
	return fmt.Errorf("%s: %w", g.frames[inner], err)
}

// file is the one whose output is being made.
func (g *guard) file() string {
	if len(g.frames) == 0 {
		return ""
	}
	return g.frames[0].File
}

// prepare instruments a file. Helm parses no file of a disabled subchart, so a syntax error is only put by.
func (g *guard) prepare(file, text string) (string, error) {
	trees, err := parseTemplate(text)
	if errors.Is(err, errTooManyActions) {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	if err != nil {
		standIn := fmt.Sprintf("%sUnparsed%d", guardPrefix, len(g.unparsed))
		g.unparsed[standIn] = parseError(file, err)
		return "{{" + standIn + "}}", nil
	}
	w := instrument(file, text, trees)
	if w.err != nil {
		return "", fmt.Errorf("%s: %w", file, w.err)
	}
	for function, line := range w.firstUse {
		if _, ok := g.firstUse[function]; !ok {
			g.firstUse[function] = position{File: file, Line: line}
		}
	}
	return w.String(), nil
}

func (g *guard) prepareTpl(text string) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	g.make(len(text))
	trees, err := parseTemplate(text)
	if errors.Is(err, errTooManyActions) {
		g.stop(err)
	}
	if err != nil {
		g.stop(errors.New("the text given to tpl is not a valid template"))
	}
	w := instrument("", text, trees)
	return w.String(), w.err
}

func (g *guard) enter(file string) string {
	if file == "" {
		g.tplDepth++
	}
	if len(g.frames) >= maxCallDepth || g.tplDepth > maxTplDepth {
		g.stop(fmt.Errorf("templates call each other past the limit of %d deep, or %d for tpl", maxCallDepth, maxTplDepth))
	}
	g.frames = append(g.frames, position{File: file})
	if len(g.frames) == 1 {
		return mark(markFile, file)
	}
	return ""
}

func (g *guard) leave() string {
	last := len(g.frames) - 1
	if g.frames[last].File == "" {
		g.tplDepth--
	}
	g.frames = g.frames[:last]
	return ""
}

func (g *guard) at(line int) string {
	g.frames[len(g.frames)-1].Line = line
	if g.steps++; g.steps > maxSteps {
		g.stop(fmt.Errorf("rendering takes more than the limit of %d steps", maxSteps))
	}
	if g.ctx.Err() != nil {
		g.stop(context.Cause(g.ctx))
	}
	return g.markLine(markAction, line)
}

func (g *guard) text(line int, text string) string {
	g.make(len(text))
	return g.markLine(markText, line) + text
}

// markLine marks only what goes straight to a file's output. What an include returns may be hashed or compared.
func (g *guard) markLine(kind byte, line int) string {
	if len(g.frames) > 1 {
		return ""
	}
	text := mark(kind, fmt.Sprint(line))
	g.make(len(text))
	return text
}

// print takes a reflect.Value so that a field keeps its address, and with it a String method.
func (g *guard) print(value reflect.Value) reflect.Value {
	g.make(g.weigh(value))
	return value
}

func (g *guard) make(bytes int) {
	if g.made += bytes; g.made > maxMadeBytes {
		g.stop(fmt.Errorf("templates make more than the limit of %d MiB", maxMadeBytes/mebibyte))
	}
}

// fit takes a float, as products of a template's numbers can overflow.
func (g *guard) fit(bytes float64) {
	if bytes > maxValueBytes {
		g.stop(fmt.Errorf("a value holds itself, or is larger than the limit of %d MiB", maxValueBytes/mebibyte))
	}
}

func (g *guard) weigh(value reflect.Value) int {
	bytes := weight(value, 0, maxValueBytes)
	g.fit(float64(bytes))
	return bytes
}

// itemBytes is what an item of a list or a map is taken to cost.
const itemBytes = 16

// weight is about the size of a value once it is printed. It gives up with more than most, which it always
// reaches for a value that holds itself.
func weight(value reflect.Value, depth, most int) int {
	if depth > maxCallDepth {
		return most + 1
	}
	total := 0
	switch value.Kind() {
	case reflect.String:
		return value.Len()
	case reflect.Interface:
		return weight(value.Elem(), depth, most)
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return value.Len()
		}
		for i := 0; i < value.Len() && total <= most; i++ {
			total += itemBytes + depth + weight(value.Index(i), depth+1, most-total)
		}
	case reflect.Map:
		for entries := value.MapRange(); total <= most && entries.Next(); {
			total += itemBytes + depth + weight(entries.Key(), depth, most) + weight(entries.Value(), depth+1, most-total)
		}
	}
	return total
}
