package main

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// console is the item of a sale that names none.
const console = "console"

var (
	errSoldOut   = errors.New("sold out")
	errPastLimit = errors.New("past the limit for each customer")
)

type order struct {
	User     string `json:"user"`
	Item     string `json:"item"`
	Quantity int    `json:"quantity"`

	number    int
	seats     []int
	cancelled bool
}

type holder struct{ user, item string }

// memory stands in for a database. Its lock makes each statement atomic, as a
// database does, and is never held from one statement to the next.
type memory struct {
	flaw flaw

	mu     sync.Mutex
	limit  int            // units of an item for each customer; 0 is no limit
	left   map[string]int // by item
	held   map[holder]int
	seats  seating
	orders []order
}

// roundTrip simulates the time that a statement takes to reach a database.
func roundTrip() { time.Sleep(time.Millisecond) }

// buy checks the rules and then writes the order, a simulated round trip apart.
// With the race, other buyers pass the same check meanwhile. Without it, the write
// itself is conditional, as UPDATE ... WHERE remaining >= quantity is.
func (m *memory) buy(_ context.Context, wanted order) (order, error) {
	checked, err := m.check(wanted)
	if err != nil {
		return order{}, err
	}
	return m.write(checked)
}

func (m *memory) check(o order) (order, error) {
	roundTrip()
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.refusal(o); err != nil {
		return order{}, err
	}
	o.seats = m.seats.firstFree(o)
	return o, nil
}

func (m *memory) write(o order) (order, error) {
	roundTrip()
	m.mu.Lock()
	defer m.mu.Unlock()
	trustsCheck := m.flaw == race || m.flaw == hotItem && o.Item == console
	if err := m.refusal(o); err != nil && !trustsCheck {
		return order{}, err
	}
	if m.flaw != sharedSeat {
		o.seats = m.seats.firstFree(o)
	}

	o.number = len(m.orders) + 1
	m.orders = append(m.orders, o)
	m.left[o.Item] -= o.Quantity
	m.held[holder{o.User, o.Item}] += o.Quantity
	m.seats.take(o)
	return o, nil
}

// refusal holds the sale's rules. The caller has the lock.
func (m *memory) refusal(o order) error {
	held, left := m.held[holder{o.User, o.Item}], m.left[o.Item]
	withinLimit, inStock := held+o.Quantity <= m.limit, left >= o.Quantity
	switch m.flaw {
	case pastLimit:
		withinLimit = held < m.limit
	case anyStock:
		inStock = left > 0
	}

	switch {
	case m.limit > 0 && !withinLimit:
		return errPastLimit
	case !inStock:
		return errSoldOut
	}
	return nil
}

func (m *memory) reset(_ context.Context, stock map[string]int, limit int) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.left, m.limit = stock, limit
	m.held, m.seats, m.orders = map[holder]int{}, seating{}, []order{}
	return nil
}

// listOrders returns the orders that stand.
func (m *memory) listOrders(context.Context) ([]order, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.orders), func(o order) bool { return o.cancelled }), nil
}
