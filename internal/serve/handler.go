package serve

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"

	"seckill/internal/redact"
	"seckill/internal/target/auditjson"
	"seckill/scenarios"
)

// statuses are what the default conditions of `seckill run --url` expect. A claim
// that surely was not applied therefore gets a 4xx, although the fault is not its own.
var statuses = map[scenarios.Outcome]int{
	scenarios.Granted: http.StatusOK, scenarios.AlreadyClaimed: http.StatusConflict, scenarios.SoldOut: http.StatusGone,
	scenarios.Shed: http.StatusServiceUnavailable, scenarios.Failed: http.StatusFailedDependency, scenarios.Unknown: http.StatusBadGateway,
}

type answer struct {
	Outcome string `json:"outcome,omitempty"`
	Error   string `json:"error,omitempty"`
}

type handler struct {
	*sales
	gateway *gateway
	claims  atomic.Int64 // the last claim's id
}

func newHandler(sales *sales) http.Handler {
	h := &handler{sales: sales, gateway: newGateway(sales.MaxInFlight, sales.RateLimit)}
	h.claims.Store(rand.Int64N(1 << 62)) // a lock's holder is known by it, so instances must differ
	mux := http.NewServeMux()
	mux.Handle("POST /claim", h.endpoint(h.claim))
	mux.Handle("GET /audit", h.endpoint(h.audit))
	return mux
}

func (h *handler) endpoint(serve func(context.Context, http.ResponseWriter, params)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := readParams(w, r)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			fail(w, http.StatusRequestEntityTooLarge, err)
			return
		}
		if err != nil {
			fail(w, http.StatusBadRequest, err)
			return
		}
		// A client that hangs up must not stop a claim between two of its writes.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), h.Timeout)
		defer cancel()
		serve(ctx, w, p)
	}
}

func (h *handler) claim(ctx context.Context, w http.ResponseWriter, p params) {
	if p.user == "" && h.Run.Rules(h.Run.Jobs[0]).HasLimit() {
		fail(w, http.StatusBadRequest, errors.New("say who is claiming: /claim?user=ID"))
		return
	}
	if known := h.joined(p.sale); known != nil && known.soldOut.Load() && !h.knowsResends(p) {
		writeOutcome(w, scenarios.SoldOut, nil)
		return
	}
	if !h.gateway.enter() {
		write(w, http.StatusTooManyRequests, answer{Outcome: scenarios.Shed.String()})
		return
	}
	outcome, err := h.decide(ctx, p)
	writeOutcome(w, outcome, err)
}

// knowsResends reports whether the request may be one that the strategy has already granted.
func (h *handler) knowsResends(p params) bool {
	return p.claim != "" && slices.Contains(h.Entry.Survives, scenarios.Retries)
}

func (h *handler) decide(ctx context.Context, p params) (scenarios.Outcome, error) {
	defer h.gateway.leave()
	sale, err := h.join(ctx, p.sale)
	if err != nil {
		return scenarios.Failed, err
	}
	if err := sale.refresher.ensure(ctx); err != nil {
		h.forget(p.sale, sale)
		return scenarios.Failed, err
	}
	claim := scenarios.Claim{ID: h.claims.Add(1), User: p.user}
	if h.knowsResends(p) {
		claim.ID = p.claimID()
	}
	decided, err := sale.Claim(ctx, claim)
	if err == nil {
		sale.refresher.noteDecision()
	} else {
		h.forget(p.sale, sale)
	}
	switch {
	case err != nil && decided.Outcome != scenarios.Failed:
		return scenarios.Unknown, err
	case decided.Outcome == scenarios.SoldOut && h.SoldOutCache:
		sale.soldOut.Store(true)
	}
	return decided.Outcome, err
}

func (h *handler) audit(ctx context.Context, w http.ResponseWriter, p params) {
	var held scenarios.Audit
	sale, err := h.openForAudit(ctx, p.sale)
	if err == nil {
		held, err = sale.Audit(ctx)
	}
	if err != nil {
		fail(w, http.StatusBadGateway, err)
		return
	}
	write(w, http.StatusOK, auditjson.Printed{Audit: held})
}

func writeOutcome(w http.ResponseWriter, outcome scenarios.Outcome, err error) {
	body := answer{Outcome: outcome.String()}
	if err != nil {
		body.Error = redact.Excerpt(err.Error())
	}
	write(w, statuses[outcome], body)
}

func fail(w http.ResponseWriter, status int, err error) {
	write(w, status, answer{Error: redact.Excerpt(err.Error())})
}

func write[Body answer | auditjson.Printed](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusServiceUnavailable { // says that the claim was surely not applied
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone, and there is nobody to tell
}
