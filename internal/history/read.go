package history

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"seckill/internal/check"
	"seckill/internal/sys/textfile"
	"seckill/scenarios"
)

// Reader streams a history's claims.
type Reader struct {
	Header Header

	// Cut says why claims may be missing, once they have been read. It is empty for a whole history.
	Cut string

	lines    lineReader
	ids      map[int64]uint64 // a bit for each id seen
	outcomes map[string]scenarios.Outcome
}

// NewReader reads the header.
func NewReader(file io.Reader) (_ *Reader, err error) {
	r := &Reader{ids: map[int64]uint64{}, outcomes: map[string]scenarios.Outcome{}}
	r.lines.text = bufio.NewReaderSize(textfile.Decode(file), 64<<10)
	first := r.lines.next()
	if first == nil {
		return nil, cmp.Or(r.lines.failure(), errors.New("it is empty"))
	}
	if r.Header, err = parseHeader(first); err != nil {
		return nil, fmt.Errorf("line %d: %w", r.lines.number, err)
	}
	return r, nil
}

// Each hands over the claims and the cancels, up to the end or the first bad line.
func (r *Reader) Each(take func(scenarios.Record), takeCancel func(check.Cancel)) error {
	var claims int64
	var clicks []cancelLine
	for line := r.lines.next(); line != nil; line = r.lines.next() {
		record, cancels, err := r.parse(line)
		if err != nil {
			return r.stopAt(line, err)
		}
		claims++
		if cancels == nil {
			take(record)
		} else {
			clicks = append(clicks, cancelLine{number: r.lines.number, id: record.ID, of: *cancels})
			takeCancel(check.Cancel{ID: record.ID, Of: *cancels, User: record.User, Start: record.Start, End: record.End, Outcome: record.Outcome})
		}
	}
	switch want := r.Header.Claims; {
	case want == nil && r.Header.Run != nil:
		r.Cut = "the history is unfinished, since its run was killed or is still going, or its disk was full"
	case want == nil:
	case claims < *want:
		r.Cut = fmt.Sprintf("the history is cut off after %s of its %s claims", humanize.Comma(claims), humanize.Comma(*want))
	case claims > *want:
		return fmt.Errorf("it has %d claims, and its header says %d", claims, *want)
	}
	return cmp.Or(r.lines.failure(), r.checkCancels(clicks))
}

// stopAt returns a bad line's error, unless it is only the last line and cut short.
func (r *Reader) stopAt(line []byte, err error) error {
	at := r.lines.number
	if errors.Is(err, errNotJSON) && unfinished(line) {
		following := r.lines.next()
		if following == nil {
			r.Cut = fmt.Sprintf("the history is cut off in line %d", at)
			return r.lines.failure()
		}
	}
	return fmt.Errorf("line %d: %w", at, err)
}

func unfinished(line []byte) bool {
	return errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// parse also returns the claim that the line cancels, or nil.
func (r *Reader) parse(line []byte) (record scenarios.Record, cancels *int64, err error) {
	f, err := fieldsOf(line, "claim", "user", "start_ns", "end_ns", "outcome", "grant_id", "scenario", "wait_ns")
	if err != nil {
		return record, nil, err
	}
	claim, user, start, end, outcome, grant, scenario, wait := f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]
	if given(scenario) && !given(outcome) {
		return record, nil, errors.New("it is a second header; keep each sale in a file of its own")
	}
	if record.Outcome, err = r.outcome(outcome); err != nil {
		return record, nil, err
	}
	if !given(end) && record.Outcome == scenarios.Unknown { // no reply ever came
		end = start
	}
	began, badStart := whole("start_ns", start)
	ended, badEnd := whole("end_ns", end)
	record.Start, record.End = time.Duration(began), time.Duration(ended)
	var badID, badUser, badGrant, badWait error
	if given(wait) {
		var waited int64
		waited, badWait = whole("wait_ns", wait)
		record.Wait = time.Duration(waited)
	}
	if r.Header.Schema >= richSchema {
		if cancels, err = r.parseRich(line, &record); err != nil {
			return record, nil, err
		}
	}
	if r.Header.Run != nil { // in a user's history, these keys are the user's own
		record.Role = scenarios.Role(max(slices.Index(roles, gjson.GetBytes(line, "role").Str), 0))
		record.MaybeApplied = record.Outcome == scenarios.Shed && gjson.GetBytes(line, "maybe_applied").Bool()
	}
	record.ID, badID = r.id(claim)
	record.User, badUser = identity("user", user)
	record.GrantID, badGrant = identity("grant_id", grant)
	switch err := cmp.Or(badID, badUser, badStart, badEnd, badGrant, badWait); {
	case err != nil:
		return record, nil, err
	case record.End < record.Start:
		return record, nil, errors.New("end_ns is before start_ns; both are times on one clock, and neither is a duration")
	case record.Lead > record.End-record.Start:
		return record, nil, errors.New("lead_ns is longer than the claim")
	case record.User == "" && cancels == nil && (r.Header.rules().HasLimit() || r.Header.Audit != nil && r.Header.Audit.Holders != nil):
		return record, nil, errors.New("it has no user")
	}
	return record, cancels, nil
}

// outcome remembers each spelling, since a history has few and many lines.
func (r *Reader) outcome(value gjson.Result) (outcome scenarios.Outcome, err error) {
	outcome, known := r.outcomes[value.Raw]
	if !known {
		outcome, err = oneOf("outcome", value, scenarios.Outcomes())
		r.outcomes[value.Raw] = outcome
	}
	return outcome, err
}

// id refuses a repeat. A line that was logged twice would pass for a double-grant.
func (r *Reader) id(value gjson.Result) (int64, error) {
	id, err := whole("claim", value)
	if err != nil {
		return 0, err
	}
	word, bit := id/64, uint64(1)<<(id%64)
	if r.ids[word]&bit != 0 {
		return 0, fmt.Errorf("claim %d is there twice; give each one line, a resent claim with its first start and its last outcome", id)
	}
	r.ids[word] |= bit
	return id, nil
}
