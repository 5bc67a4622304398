package history

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"math"
	"os"
	"strconv"

	"github.com/tidwall/gjson"

	"seckill/internal/textfile"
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
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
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
	line = strconv.AppendInt(append(line, `,"start_ns":`...), int64(r.Start), 10)
	line = strconv.AppendInt(append(line, `,"end_ns":`...), int64(r.End), 10)
	if r.Wait > 0 {
		line = strconv.AppendInt(append(line, `,"wait_ns":`...), int64(r.Wait), 10)
	}
	line = append(append(line, `,"outcome":"`...), r.Outcome.String()...)
	if r.GrantID != "" { // it may be a coupon's code, and only its sameness matters
		digest := sha256.Sum256([]byte(r.GrantID))
		line = hex.AppendEncode(append(line, `","grant_id":"`...), digest[:12])
	}
	_, _ = w.lines.Write(append(line, "\"}\n"...))
	w.claims++
}

// Close puts the final header in place of the first.
func (w *Writer) Close(header Header) error {
	if err := cmp.Or(w.lines.Flush(), w.file.Close()); err != nil {
		return err
	}
	header.Claims = &w.claims
	return textfile.Write(w.file.Name(), func(final io.Writer) error {
		streamed, err := os.Open(w.file.Name())
		if err != nil {
			return err
		}
		defer func() { _ = streamed.Close() }()
		if err := json.NewEncoder(final).Encode(header); err != nil {
			return err
		}
		_, err = io.Copy(final, io.NewSectionReader(streamed, w.headerSize, math.MaxInt64-w.headerSize))
		return err
	})
}
