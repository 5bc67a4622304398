package main

import (
	"net/http"
	"strconv"
	"sync"
	"time"
)

// holdFor is how long a reservation may stay unpaid. A real shop allows minutes.
const holdFor = 300 * time.Millisecond

type status string

const (
	unpaid    status = "unpaid"
	paid      status = "paid"
	cancelled status = "cancelled"
	expired   status = "expired"
)

// crossings has the flaw under which one change to a reservation can overwrite another.
var crossings = map[[2]status]flaw{
	{paid, cancelled}: payCancel, {cancelled, paid}: payCancel,
	{paid, expired}: payExpiry, {expired, paid}: payExpiry,
	{cancelled, expired}: cancelExpiry, {expired, cancelled}: cancelExpiry,
	{paid, paid}: payTwice, {cancelled, cancelled}: cancelTwice,
}

type reservation struct {
	ID      int       `json:"id"`
	Created time.Time `json:"created"`
	Status  status    `json:"status"`
	Charges int       `json:"charges"`
}

// reservations is units that are held until they are paid for, cancelled or expired.
type reservations struct {
	flaw flaw

	mu    sync.Mutex
	stock int
	last  int // ids go on from sale to sale
	all   map[int]*reservation
}

func (rs *reservations) reset(stock int) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.stock, rs.all = stock, map[int]*reservation{}
}

func (rs *reservations) reserve(w http.ResponseWriter, _ *http.Request) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.stock == 0 {
		refuse(w, http.StatusGone, errSoldOut.Error())
		return
	}
	rs.stock--
	rs.last++
	r := &reservation{ID: rs.last, Created: time.Now(), Status: unpaid}
	rs.all[r.ID] = r
	time.AfterFunc(holdFor, func() { rs.close(r.ID, expired) })
	reply(w, http.StatusCreated, r)
}

// close checks that a reservation is unpaid and then changes it, a simulated round trip apart.
// Without a flaw the write is conditional, as UPDATE ... WHERE status = 'unpaid' is.
func (rs *reservations) close(id int, to status) (done bool) {
	if r, _ := rs.read(id); r.Status != unpaid {
		return false
	}

	roundTrip()
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r := rs.all[id]
	if r == nil { // the sale was reset meanwhile
		return false
	}
	trustsCheck := rs.flaw == race || rs.flaw == crossings[[2]status{r.Status, to}]
	if r.Status != unpaid && !trustsCheck {
		return false
	}

	r.Status = to
	if to == paid {
		r.Charges++
	} else {
		rs.stock++
	}
	return true
}

// read returns the zero reservation for an id that has none.
func (rs *reservations) read(id int) (_ reservation, stock int) {
	roundTrip()
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r := rs.all[id]; r != nil {
		return *r, rs.stock
	}
	return reservation{}, rs.stock
}

func (rs *reservations) closeAs(to status) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id")) // there is no reservation 0
		if !rs.close(id, to) {
			refuse(w, http.StatusConflict, "there is no such unpaid reservation")
			return
		}
		reply(w, http.StatusOK, map[string]status{"status": to})
	}
}

func (rs *reservations) show(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	found, stock := rs.read(id)
	if found.ID == 0 {
		refuse(w, http.StatusNotFound, "there is no such reservation")
		return
	}
	reply(w, http.StatusOK, struct {
		reservation
		Stock int `json:"stock"`
	}{found, stock})
}
