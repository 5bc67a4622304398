package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A chart's places are in percent of its width and in pixels from its top. So it
// stretches to any screen while its text keeps its size.
const plotTop, plotBottom = 34, 164

// chart is placed and ready to draw.
type chart struct {
	Title, XTitle, YTitle string
	Empty                 string // says why there is nothing to draw
	Bottom                float64

	X, Y     []tick
	Bands    []band
	Shapes   []shape
	Levels   []level // dashed, across the plot, from the top down
	Events   []note  // dotted, down the plot
	Dots     []dot
	Notes    []note
	Tooltips []band
	Legend   []legendEntry
}

// Top and the next two measure the frame for the template.
func (c chart) Top() float64 { return plotTop }

// Depth is the height of the plot.
func (c chart) Depth() float64 { return c.Bottom - plotTop }

// Height includes the labels under the plot.
func (c chart) Height() float64 { return c.Bottom + 38 }

// shape is a line, or an area if its pen fills.
type shape struct {
	Name string
	Pen  pen
	Path string
}

// band is a stretch of the plot's width.
type band struct {
	X, Width     float64
	Name, Colour string
}

type dot struct {
	X, Y   float64
	Colour string
	Hollow bool
	Name   string
}

type note struct {
	X, Y         float64
	Text, Anchor string
}

type level struct {
	Y, TextY float64
	Text     string
}

type legendEntry struct {
	Name string
	Pen  pen
}

// add draws a shape and names it in the legend.
func (c *chart) add(name string, p pen, path string) {
	c.Shapes = append(c.Shapes, shape{name, p, path})
	c.Legend = append(c.Legend, legendEntry{name, p})
}

// addLevel draws a level, and places all the labels anew. Each is above its line if there is
// room. Otherwise they stand one under another, in the order of their lines.
func (c *chart) addLevel(y float64, text string) {
	const above, below, lineHeight = 5, 13, 14
	c.Levels = append(c.Levels, level{Y: y, Text: text})
	slices.SortStableFunc(c.Levels, func(a, b level) int { return cmp.Compare(a.Y, b.Y) })

	highest := 0.0
	for i, l := range c.Levels {
		c.Levels[i].TextY = l.Y - above
		if l.Y-above < highest {
			c.Levels[i].TextY = max(l.Y+below, highest)
		}
		highest = c.Levels[i].TextY + lineHeight
	}
	lowest := c.Bottom - above
	for i, l := range slices.Backward(c.Levels) {
		c.Levels[i].TextY = tenths(min(l.TextY, lowest))
		lowest = c.Levels[i].TextY - lineHeight
	}
}

// noteAt anchors a text so that it stays within the plot's width.
func noteAt(x, y float64, text string) note {
	anchor := "middle"
	if x < 20 {
		anchor = "start"
	} else if x > 80 {
		anchor = "end"
	}
	return note{x, y, text, anchor}
}

func bandOf(x axis, s Span, name, colour string) band {
	const thinnest = 0.2
	return band{x.at(s.From), max(tenths(x.at(s.To)-x.at(s.From)), thinnest), name, colour}
}

// path collects a shape's outline. A point that would be drawn on top of the last is left out.
type path struct {
	x, y         axis
	text         strings.Builder
	down         bool
	lastX, lastY float64
}

func (p *path) add(x, y float64) {
	atX, atY := p.x.at(x), p.y.at(y)
	switch {
	case !p.down:
		fmt.Fprintf(&p.text, "M%g %g", atX, atY)
	case atX != p.lastX && atY != p.lastY:
		fmt.Fprintf(&p.text, "L%g %g", atX, atY)
	case atX != p.lastX:
		fmt.Fprintf(&p.text, "H%g", atX)
	case atY != p.lastY:
		fmt.Fprintf(&p.text, "V%g", atY)
	}
	p.down, p.lastX, p.lastY = true, atX, atY
}

// step holds a value from one place to another.
func (p *path) step(from, to, y float64) {
	p.add(from, y)
	p.add(to, y)
}

// lift leaves a gap before the next point.
func (p *path) lift() { p.down = false }

func (p *path) String() string { return p.text.String() }
