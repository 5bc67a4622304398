package history

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"seckill/internal/check"
	"seckill/scenarios"
)

// Writer streams one sale to a file. Until Close, the header has no count of
// claims, which marks the history as unfinished.
type Writer struct {
	file       *os.File
	lines      *bufio.Writer
	headerSize int64
	claims     int64
}

// Create begins a new file.
func Create(path string, header Header) (*Writer, error) {
	first, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, lines: bufio.NewWriterSize(file, 256<<10), headerSize: int64(len(first) + 1)}
	_, _ = w.lines.Write(append(first, '\n'))
	_ = w.lines.Flush() // the writer keeps an error for Close
	return w, nil
}

// Add writes one claim. It is on the burst's hot path, so it uses no reflection.
func (w *Writer) Add(r scenarios.Record) {
	line := strconv.AppendInt(append(w.lines.AvailableBuffer(), `{"claim":`...), r.ID, 10)
	line = gjson.AppendJSONString(append(line, `,"user":`...), r.User)
	if r.Item != "" {
		line = gjson.AppendJSONString(append(line, `,"item":`...), r.Item)
	}
	if r.Asked() > 1 {
		line = strconv.AppendInt(append(line, `,"quantity":`...), r.Asked(), 10)
	}
	if r.Withheld > 0 {
		line = strconv.AppendInt(append(line, `,"granted_units":`...), r.Units(), 10)
	}
	if r.Unique != "" {
		separator := `,"unique":["`
		for value := range strings.SplitSeq(r.Unique, "\n") {
			line, separator = appendDigest(append(line, separator...), value), `","`
		}
		line = append(line, `"]`...)
	}
	line = strconv.AppendInt(append(line, `,"start_ns":`...), int64(r.Start), 10)
	line = strconv.AppendInt(append(line, `,"end_ns":`...), int64(r.End), 10)
	if r.Wait > 0 {
		line = strconv.AppendInt(append(line, `,"wait_ns":`...), int64(r.Wait), 10)
	}
	if r.Lead > 0 {
		line = strconv.AppendInt(append(line, `,"lead_ns":`...), int64(r.Lead), 10)
	}
	if r.Reserved {
		line = append(line, `,"reserved":true`...)
	}
	if r.Role != scenarios.InLoad {
		line = append(append(append(line, `,"role":"`...), roles[r.Role]...), '"')
	}
	if r.MaybeApplied {
		line = append(line, `,"maybe_applied":true`...)
	}
	line = append(append(line, `,"outcome":"`...), r.Outcome.String()...)
	if r.GrantID != "" {
		line = appendDigest(append(line, `","grant_id":"`...), r.GrantID)
	}
	_, _ = w.lines.Write(append(line, "\"}\n"...))
	w.claims++
}

var roles = []string{scenarios.Alone: "alone", scenarios.InCrowd: "crowd", scenarios.InRestedCrowd: "rested crowd"}

// appendDigest stands in for a value that may be a coupon's code, and of which only the sameness matters.
func appendDigest(line []byte, value string) []byte {
	digest := sha256.Sum256([]byte(value))
	return hex.AppendEncode(line, digest[:12])
}

// AddCancel writes one click of a cancel.
func (w *Writer) AddCancel(c check.Cancel) {
	_, _ = fmt.Fprintf(w.lines, `{"claim":%d,"user":%s,"cancels":%d,"start_ns":%d,"end_ns":%d,"outcome":"%s"}`+"\n",
		c.ID, gjson.AppendJSONString(nil, c.User), c.Of, c.Start, c.End, c.Outcome)
	w.claims++
}

// Close puts the final header in place of the first.
func (w *Writer) Close(header Header) error {
	err := w.lines.Flush()
	if err == nil {
		header.Claims = &w.claims
		err = w.replaceHeader(header)
	}
	return cmp.Or(err, w.file.Close())
}

// replaceHeader needs no second copy of the file. Claims may be in any order, so
// those in the way of the longer header move to the end, and spaces fill the gap.
func (w *Writer) replaceHeader(header Header) error {
	first, err := json.Marshal(header)
	if err != nil {
		return err
	}
	size, err := w.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	needed := int64(len(first) + 1)
	moved, err := w.firstClaims(min(needed, size)-w.headerSize, size)
	if err != nil {
		return err
	}
	room := max(w.headerSize+int64(len(moved)), needed)
	first = append(first, bytes.Repeat([]byte(" "), int(room-needed))...)

	// If only the first write happens, the file reads as cut off. The other way
	// round it would have claims twice, and not open.
	if _, err := w.file.WriteAt(append(first, '\n'), 0); err != nil {
		return err
	}
	if _, err := w.file.WriteAt(moved, max(size, room)); err != nil {
		return err
	}
	return w.file.Sync()
}

// firstClaims returns the fewest whole lines after the header that take up so many bytes.
func (w *Writer) firstClaims(least, fileSize int64) (lines []byte, _ error) {
	claims := bufio.NewReader(io.NewSectionReader(w.file, w.headerSize, fileSize-w.headerSize))
	for int64(len(lines)) < least {
		line, err := claims.ReadBytes('\n')
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read back: %w", w.file.Name(), err)
		}
		lines = append(lines, line...)
	}
	return lines, nil
}
