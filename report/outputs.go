package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// OutputOptions adjusts [NewOutputs]. Nil means the defaults.
type OutputOptions struct {
	Options
	// Stdout receives the outputs whose FILE is "-". The default is os.Stdout.
	Stdout io.Writer
	// Default names a format for Stdout, used if no spec writes there.
	Default string
	// Inputs are saved reports, or folders of them, that no output may replace.
	Inputs []string
}

// Outputs writes the report of a scan in several formats. After Write it can
// serve another scan. Its methods must not run at once.
type Outputs struct {
	opts OutputOptions
	all  []*output
}

type output struct {
	spec   string
	format Format
	file   *destination // nil for Stdout
	stream *Stream      // once an event has come
}

// NewOutputs checks specs of the form FORMAT=FILE, so that a mistake shows
// before the scan and not after it. It changes no file, and holds none open.
func NewOutputs(specs []string, opts *OutputOptions) (*Outputs, error) {
	o := &Outputs{opts: *cmp.Or(opts, &OutputOptions{})}
	if o.opts.Stdout == nil {
		o.opts.Stdout = os.Stdout
	}
	for _, spec := range specs {
		if err := o.add(spec); err != nil {
			return nil, fmt.Errorf("output %q: %w", spec, err)
		}
	}
	if o.opts.Default != "" && !slices.ContainsFunc(o.all, func(out *output) bool { return out.file == nil }) {
		if err := o.add(o.opts.Default + "=-"); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (o *Outputs) add(spec string) (err error) {
	name, path, ok := strings.Cut(spec, "=")
	if path = strings.TrimSpace(path); !ok {
		return errors.New("it must be FORMAT=FILE, such as html=report.html")
	} else if path == "" {
		return errors.New("the file's name is empty")
	}
	out := &output{spec: spec}
	if out.format, err = FormatNamed(strings.TrimSpace(name)); err != nil {
		return err
	}
	if path != "-" && !isOpenAs(path, o.opts.Stdout) {
		if out.file, err = newDestination(path); err != nil {
			return err
		}
		if slices.ContainsFunc(o.opts.Inputs, out.file.isReadFrom) {
			return errors.New("it would replace a file that is being read")
		}
	}
	for _, other := range o.all {
		if out.file == nil && other.file == nil && (!out.isLog() || !other.isLog()) {
			return fmt.Errorf("the %s report goes to stdout too", other.format.Name)
		} else if out.file != nil && other.file != nil && !out.file.isSpecial && out.file.is(other.file.path) {
			return fmt.Errorf("%q has the same file", other.spec)
		}
	}
	o.all = append(o.all, out)
	return nil
}

// isLog reports whether the output can share a CI log with another.
func (out *output) isLog() bool {
	return out.format.Name == formatText || out.format.Name == formatGitHub
}

// Progress returns a function for [drift.Scanner.Progress] that streams the
// JSON Lines outputs, and then calls next, which may be nil.
func (o *Outputs) Progress(next func(drift.Event)) func(drift.Event) {
	if !slices.ContainsFunc(o.all, (*output).streams) {
		return next
	}
	return func(e drift.Event) {
		for _, out := range o.all {
			if out.streams() {
				o.streamOf(out).Event(e)
			}
		}
		if next != nil {
			next(e)
		}
	}
}

func (out *output) streams() bool { return out.format.Name == formatJSONLines }

func (o *Outputs) streamOf(out *output) *Stream {
	if out.stream == nil && out.file == nil {
		out.stream = NewStream(o.opts.Stdout)
	} else if out.stream == nil {
		out.stream = NewStream(out.file)
	}
	return out.stream
}

// Write writes every output, also after one has failed, and joins the errors.
//
// A file is replaced atomically, with two exceptions: JSON Lines that have been
// streamed grow in place, and a job summary is added to what the step has written.
func (o *Outputs) Write(rep *drift.Report) error {
	if rep == nil {
		return errNilReport
	}
	var errs []error
	// Plain files come first, since a pager or a pipe can block for ever.
	for _, mayBlock := range []bool{false, true} {
		for _, out := range o.all {
			if mayBlock != (out.file == nil || out.file.isSpecial) {
				continue
			}
			if err := o.write(out, rep); err != nil && out.file == nil {
				errs = append(errs, fmt.Errorf("writing the report: %w", err))
			} else if err != nil {
				errs = append(errs, fmt.Errorf("writing the output %q: %w", out.spec, err))
			}
		}
	}
	return errors.Join(errs...)
}

func (o *Outputs) write(out *output, rep *drift.Report) error {
	opts := o.opts.Options
	if stream := out.stream; stream != nil {
		out.stream = nil
		return errors.Join(stream.Finish(rep), out.file.Close())
	}
	if out.file == nil {
		return out.format.Write(o.opts.Stdout, rep, &opts)
	}
	save := out.file.replace
	if out.format.Name == formatSummary {
		room := cmp.Or(maxSummary-out.file.size()-1, -1)
		save, opts.MaxBytes = out.file.extend, min(room, cmp.Or(opts.MaxBytes, room))
	}
	var data bytes.Buffer
	if err := out.format.Write(&data, rep, &opts); err != nil {
		return err
	}
	return save(data.Bytes())
}
