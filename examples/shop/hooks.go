package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// These are the routes that seckill's setup, audit and invariant commands call.

// reset starts a new sale, fills the wallet, and logs everyone out. It takes
// stock=20 or items=console=20,cable=50, and limit=2. A limit of 0 is none.
func (s *shop) reset(w http.ResponseWriter, r *http.Request) {
	stock, badStock := parseStock(cmp.Or(r.FormValue("items"), console+"="+r.FormValue("stock")))
	limit, badLimit := parseCount(cmp.Or(r.FormValue("limit"), "1"))
	if badStock != nil || badLimit != nil {
		refuse(w, http.StatusBadRequest, "the stock and the limit must be whole numbers")
		return
	}
	s.sessions.Clear()
	s.wallet.reset(stock[console])
	s.reserved.reset(stock[console])
	if err := s.store.reset(r.Context(), stock, limit); err != nil {
		refuse(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func parseStock(text string) (map[string]int, error) {
	stock := map[string]int{}
	for entry := range strings.SplitSeq(text, ",") {
		item, digits, _ := strings.Cut(entry, "=")
		units, err := parseCount(digits)
		if err != nil {
			return nil, err
		}
		stock[item] = units
	}
	return stock, nil
}

func parseCount(digits string) (int, error) {
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), err
}

func (s *shop) audit(w http.ResponseWriter, r *http.Request) {
	orders, err := s.store.listOrders(r.Context())
	if err != nil {
		refuse(w, http.StatusInternalServerError, err.Error())
		return
	}
	reply(w, http.StatusOK, map[string][]order{"holders": orders})
}

func (s *shop) spent(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, s.wallet.read().spent)
}

// negative prints a line if either of the wallet's balances is below zero.
func (s *shop) negative(w http.ResponseWriter, _ *http.Request) {
	now := s.wallet.read()
	if now.gift < 0 || now.cash < 0 {
		_, _ = fmt.Fprintf(w, "gift %d, cash %d\n", now.gift, now.cash)
	}
}
