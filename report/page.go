package report

import (
	"bufio"
	"io"
	"iter"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/driftscan/driftscan/report/internal/safetext"
)

// A style holds the parameters of an SGR sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	cyan    style = "36"
	alarm   style = "1;31"
	allWell style = "1;32"
	warning style = "1;33"
)

// A span is text in one style. The page escapes it.
type span struct {
	style style
	text  string
}

const (
	defaultWidth = 100
	minWidth     = 40
	// gutter starts every continued line, so that no text can pass for a line
	// of the report's own.
	gutter = "| "
)

// A page is the only way from a report's text to the writer: it escapes,
// wraps and colours.
type page struct {
	out        *bufio.Writer
	color      bool
	width      int
	splitWords bool
	column     int // on the current line
	indent     int // of the current line's continuations
}

func newPage(w io.Writer, opts *Options) *page {
	if opts == nil {
		opts = &Options{}
	}
	width, isTerminal := terminalWidth(w)
	if opts.Width > 0 {
		width = opts.Width
	}
	return &page{
		out:        bufio.NewWriter(w),
		color:      opts.Color == ColorAlways || opts.Color == ColorAuto && isTerminal && os.Getenv("NO_COLOR") == "",
		width:      max(width, minWidth),
		splitWords: isTerminal || opts.Width > 0,
	}
}

// terminalWidth reports whether w is a terminal that understands escapes.
func terminalWidth(w io.Writer) (width int, isTerminal bool) {
	file, ok := w.(interface{ Fd() uintptr })
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return defaultWidth, false
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width, true
	}
	return defaultWidth, true
}

// line writes one line, and indents what does not fit on it.
func (p *page) line(indent int, spans ...span) {
	p.indent = indent
	for _, s := range spans {
		p.flow(s.style, safetext.Cut(s.text))
	}
	p.newline()
}

// paragraph is like line, for a message that has line breaks of its own.
func (p *page) paragraph(indent int, label span, message string) {
	p.indent = indent
	p.flow(label.style, label.text)
	first := true
	for line := range messageLines(message) {
		if !first {
			p.continueLine()
		}
		first = false
		p.flow(plain, line)
	}
	p.newline()
}

// messageLines yields the lines of a message that are not blank.
func messageLines(message string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(safetext.Cut(message)) {
			if line = strings.TrimRight(line, " \t\r\n"); line != "" && !yield(strings.ReplaceAll(line, "\t", "  ")) {
				return
			}
		}
	}
}

func (p *page) flow(s style, text string) {
	text = safetext.Escaped(text)
	for {
		end := safetext.Fit(text, p.width-p.column)
		if end == len(text) {
			p.put(s, text)
			return
		}
		next := end
		if space := strings.LastIndexByte(text[:end+1], ' '); space >= 0 && p.mayBreakBefore(text[space+1:]) {
			end, next = space, space+1
		} else if !p.splitWords {
			space := strings.IndexByte(text[end:], ' ')
			if space < 0 {
				p.put(s, text)
				return
			}
			end, next = end+space, end+space+1
		}
		p.put(s, strings.TrimRight(text[:end], " "))
		if text = strings.TrimLeft(text[next:], " "); text == "" {
			p.column = p.width
			return
		}
		p.continueLine()
	}
}

// mayBreakBefore reports whether the first word of text fits on a continued line.
func (p *page) mayBreakBefore(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	return safetext.Columns(word) <= p.width-p.indent-len(gutter)
}

// The writer keeps its first error for Flush.
func (p *page) put(s style, text string) {
	p.column += safetext.Columns(text)
	if p.color && s != plain && text != "" {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	_, _ = p.out.WriteString(text)
}

func (p *page) newline() {
	_ = p.out.WriteByte('\n')
	p.column = 0
}

func (p *page) continueLine() {
	p.newline()
	p.put(plain, strings.Repeat(" ", p.indent))
	p.put(dim, gutter)
}
