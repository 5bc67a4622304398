package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/target/auditjson"
	"seckill/scenarios"
)

// The versions of the format. A history is written in the first that can hold it.
const (
	Schema     = 1
	richSchema = 2
)

// Header is a history's first line.
type Header struct {
	Schema   int                `json:"schema"`
	Scenario scenarios.Scenario `json:"scenario"`
	Stock    *stock             `json:"stock,omitempty"`
	Limit    int64              `json:"limit,omitempty"`
	Unique   bool               `json:"unique,omitempty"`

	// Claims is how many lines follow. It shows a cut between two of them.
	Claims *int64             `json:"claims,omitempty"`
	Audit  *auditjson.Printed `json:"audit,omitempty"`

	// Run is nil in a history that a user made.
	Run *sale.Facts `json:"seckill,omitempty"`
}

func (h Header) rules() spec.Rules {
	given := cmp.Or(h.Stock, &stock{})
	return spec.Rules{Scenario: h.Scenario, Stock: given.total, Rich: spec.Rich{Items: given.items, Limit: h.Limit, Unique: h.Unique}}
}

func parseHeader(line []byte) (h Header, err error) {
	f, err := fieldsOf(line, "schema", "scenario", "stock", "claims", "audit", "seckill", "outcome")
	if err != nil {
		return h, fmt.Errorf("%w; a history is JSON Lines, with one object on each line", err)
	}
	schema, scenario, stock, claims, audit, run, outcome := f[0], f[1], f[2], f[3], f[4], f[5], f[6]
	if !given(scenario) || given(outcome) {
		return h, errors.New(`it is not a header, such as {"schema": 1, "scenario": "combined", "stock": 100}`)
	}
	switch version, err := whole("schema", schema); {
	case !given(schema):
	case err != nil || version < Schema:
		return h, fmt.Errorf("its schema is %.20s, which is not the number of one; use %d or %d", schema.Raw, Schema, richSchema)
	case version > richSchema:
		return h, fmt.Errorf("its schema is %.20s, and this seckill reads up to %d; a newer one may open it", schema.Raw, richSchema)
	}
	h.Schema = int(cmp.Or(schema.Int(), Schema))
	var badScenario, badStock, badClaims, badRules, badAudit, badRun error
	h.Scenario, badScenario = oneOf("scenario", scenario, scenarios.All())
	if h.rules().HasStock() {
		h.Stock, badStock = parseStock(stock, h.Schema)
	}
	if h.Schema >= richSchema {
		badRules = h.parseRich(line)
	}
	if given(claims) {
		h.Claims = new(int64)
		*h.Claims, badClaims = whole("claims", claims)
	}
	if given(audit) {
		parsed, err := auditjson.Parse([]byte(audit.Raw))
		h.Audit = &auditjson.Printed{Audit: parsed}
		if err != nil {
			badAudit = fmt.Errorf("audit: %w", err)
		}
	}
	if run.Type == gjson.JSON {
		badRun = json.Unmarshal([]byte(run.Raw), &h.Run)
	}
	return h, cmp.Or(badScenario, badStock, badRules, badClaims, badAudit, badRun)
}
