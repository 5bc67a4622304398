package history

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"seckill/internal/redact"
	"seckill/internal/sale"
	"seckill/internal/target/auditjson"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// Begin creates the history of a sale that is about to start.
func Begin(folder string, facts sale.Facts, round int) (*Writer, error) {
	name := notInFileNames.ReplaceAllString(fmt.Sprintf("%.50s %04d %s", facts.FullName(), round, facts.Sale), "-")
	w, err := Create(filepath.Join(folder, strings.TrimPrefix(name, "-")+".jsonl"), headerOf(facts, nil))
	if err != nil {
		return nil, fmt.Errorf("the history cannot be saved: %w", err)
	}
	return w, nil
}

var notInFileNames = regexp.MustCompile(`[^\pL\pN_]+`)

// End closes the history with what the sale came to.
func (w *Writer) End(log *sale.Log) error {
	if err := w.Close(headerOf(log.Facts, log.Audit)); err != nil {
		return fmt.Errorf("the history could not be saved: %w", err)
	}
	return nil
}

func headerOf(facts sale.Facts, audit *scenarios.Audit) Header {
	h := Header{Schema: Schema, Scenario: facts.Scenario, Limit: facts.Limit, Unique: facts.Unique, Run: &facts}
	if facts.Journey || !facts.Terms().IsPlain() || audit != nil && audit.Items != nil {
		h.Schema = richSchema
	}
	if facts.Stock != nil {
		h.Stock = &stock{*facts.Stock, facts.StockByItem}
	}
	if audit != nil {
		h.Audit = &auditjson.Printed{Audit: *audit, InUnits: facts.Quantity != nil}
	}
	return h
}

// ReadLog reads a whole history.
func ReadLog(path string) (*sale.Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	reader, err := NewReader(file)
	if err != nil {
		return nil, err
	}

	ours := reader.Header.Run != nil
	log := sale.NewLog(reader.Header.facts(path))
	clock := clock{countPeak: log.PeakInFlight == 0}
	var users lookalikes
	watchUsers := !ours && log.Terms().HasLimit()
	err = reader.Each(func(record scenarios.Record) {
		if watchUsers {
			users.add(record)
		}
		if !ours && clock.claims == 0 {
			log.Origin = record.Start
		}
		clock.add(record)
		claim := load.Ended{Record: record, Origin: log.Origin}
		if ours && record.Start < log.Origin { // it opened the sale, before an open load's clock started
			claim.Origin = 0
		}
		log.Add(&claim, nil)
	}, log.Checker.AddCancel)
	if err != nil {
		return nil, err
	}

	if !ours {
		log.Origin = clock.first
	}
	log.Elapsed, log.Lookalikes = max(clock.last-log.Origin, 0), users.found
	log.PeakInFlight = max(log.PeakInFlight, clock.peak())
	log.Unbegun = ours && log.Started.IsZero()
	if reader.Header.Audit != nil {
		log.Audit, log.Unaudited = &reader.Header.Audit.Audit, ""
	}
	if reader.Cut != "" {
		log.Cut, log.Incomplete = true, true
		log.Failure = reader.Cut + ", so only rules that no missing claim could put right were checked"
	}
	return log, nil
}

// facts makes up what a user's own history does not say.
func (h Header) facts(path string) sale.Facts {
	facts := *cmp.Or(h.Run, &sale.Facts{
		Subject:  report.Subject{Backend: "history", Strategy: filepath.Base(path)},
		Settings: report.Settings{Expect: scenarios.Safe, PlannedRounds: 1},
		Server:   "history", Own: true, Unaudited: "the history has no audit",
	})
	rules := h.rules()
	facts.Scenario, facts.Stock, facts.Limit, facts.Unique = h.Scenario, rules.StockOrNil(), h.Limit, h.Unique
	if rules.HasStock() {
		facts.StockByItem = rules.Items
	}
	facts.MayCancel = h.Run == nil && h.Schema >= richSchema
	if facts.Inspected != nil {
		facts.Inspected.First = redact.Excerpt(facts.Inspected.First)
	}
	facts.Failure, facts.Disturbance.Cause = redact.Excerpt(facts.Failure), redact.Excerpt(facts.Disturbance.Cause)
	return facts
}
