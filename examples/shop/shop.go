package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"sync"
)

// shop is the HTTP side. The rules are in sale.go, cancel.go, wallet.go and reserve.go, or in database.go.
type shop struct {
	store    store
	wallet   wallet
	reserved reservations
	sessions sync.Map // from a cookie's value to a *session
}

// store keeps the stock and the orders.
type store interface {
	buy(ctx context.Context, wanted order) (order, error)
	cancel(number int) error
	reset(ctx context.Context, stock map[string]int, limit int) error
	listOrders(context.Context) ([]order, error)
}

// newShop takes the URL of a database, or none to keep the sale in memory.
func newShop(ctx context.Context, stock int, chosen flaw, url string) (s *shop, err error) {
	s = &shop{store: &memory{flaw: chosen}, wallet: wallet{flaw: chosen}, reserved: reservations{flaw: chosen}}
	if url != "" {
		if s.store, err = openDatabase(ctx, url, chosen == noFlaw); err != nil {
			return nil, err
		}
	}
	s.wallet.reset(stock)
	s.reserved.reset(stock)
	return s, s.store.reset(ctx, map[string]int{console: stock}, 1)
}

func (s *shop) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /login", s.login)
	mux.HandleFunc("POST /cart", s.loggedIn(s.fillCart))
	mux.HandleFunc("POST /checkout", s.loggedIn(s.checkOut))

	mux.HandleFunc("POST /buy", s.buy)
	mux.HandleFunc("POST /cancel", s.cancel)
	mux.HandleFunc("POST /wallet/pay", s.pay)

	mux.HandleFunc("POST /reservations", s.reserved.reserve)
	mux.HandleFunc("POST /reservations/{id}/pay", s.reserved.closeAs(paid))
	mux.HandleFunc("POST /reservations/{id}/cancel", s.reserved.closeAs(cancelled))
	mux.HandleFunc("GET /reservations/{id}", s.reserved.show)

	mux.HandleFunc("POST /reset", s.reset)
	mux.HandleFunc("GET /audit", s.audit)
	mux.HandleFunc("GET /wallet/spent", s.spent)
	mux.HandleFunc("GET /wallet/negative", s.negative)
	return mux
}

// buy is a checkout in one request, with no log-in and no cart.
func (s *shop) buy(w http.ResponseWriter, r *http.Request) {
	quantity, err := strconv.Atoi(r.FormValue("quantity"))
	if err != nil || quantity < 1 || quantity > 1000 {
		refuse(w, http.StatusBadRequest, "quantity must be from 1 to 1000")
		return
	}
	s.sell(w, r, order{User: r.FormValue("user"), Item: r.FormValue("item"), Quantity: quantity})
}

func (s *shop) sell(w http.ResponseWriter, r *http.Request, wanted order) {
	sold, err := s.store.buy(r.Context(), wanted)
	switch {
	case errors.Is(err, errSoldOut):
		refuse(w, http.StatusGone, err.Error())
	case errors.Is(err, errPastLimit):
		refuse(w, http.StatusConflict, err.Error())
	case err != nil:
		refuse(w, http.StatusInternalServerError, err.Error())
	default:
		reply(w, http.StatusCreated, struct {
			Order int   `json:"order"`
			Seats []int `json:"seats"`
		}{sold.number, sold.seats})
	}
}

func (s *shop) cancel(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.FormValue("order")) // there is no order 0
	if err := s.store.cancel(number); err != nil {
		refuse(w, http.StatusNotFound, err.Error())
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (s *shop) pay(w http.ResponseWriter, r *http.Request) {
	amount, err := strconv.Atoi(r.FormValue("amount"))
	if err != nil || amount < 1 {
		refuse(w, http.StatusBadRequest, "amount must be a whole number above 0")
		return
	}
	if err := s.wallet.pay(amount); err != nil {
		refuse(w, http.StatusPaymentRequired, err.Error())
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func refuse(w http.ResponseWriter, status int, reason string) {
	reply(w, status, map[string]string{"error": reason})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has left
}
