package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"seckill/internal/redact"
)

// JSON writes the whole report.
func JSON(w io.Writer, r *Report) error {
	encoder := json.NewEncoder(redact.Escaping(w))
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Parse reads what JSON wrote, in this release or an earlier one.
func Parse(data []byte) (*Report, error) {
	const notOurs = "it is not a whole JSON report from seckill"
	var r Report
	switch err := json.Unmarshal(data, &r); {
	case r.Schema > Schema:
		return nil, fmt.Errorf("its schema is %d, and this seckill reads up to %d; use a newer one", r.Schema, Schema)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", notOurs, err)
	case r.Schema < 1 || len(r.Gates) == 0 || !slices.Contains([]Verdict{Pass, Fail, Inconclusive}, r.Verdict):
		return nil, errors.New(notOurs)
	}
	for _, res := range r.Results {
		if res.Status == "" || res.Expect == "" || res.Violations == nil {
			return nil, fmt.Errorf("%s: %s lacks its status, expect or violations", notOurs, res.FullName())
		}
	}
	return &r, nil
}
