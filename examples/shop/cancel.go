package main

import "errors"

var errNoOrder = errors.New("no such order, or it is cancelled already")

// cancel looks the order up and then gives it back, a simulated round trip apart.
func (m *memory) cancel(number int) error {
	if !m.lookUp(number) {
		return errNoOrder
	}
	return m.giveBack(number)
}

func (m *memory) lookUp(number int) (stands bool) {
	roundTrip()
	m.mu.Lock()
	defer m.mu.Unlock()
	return number >= 1 && number <= len(m.orders) && !m.orders[number-1].cancelled
}

func (m *memory) giveBack(number int) error {
	roundTrip()
	m.mu.Lock()
	defer m.mu.Unlock()
	if number > len(m.orders) { // the sale was reset meanwhile
		return errNoOrder
	}
	o := &m.orders[number-1]
	if o.cancelled && m.flaw != doubleCancel {
		return errNoOrder
	}

	if m.flaw != lostCancel {
		m.left[o.Item] += o.Quantity
	}
	if !o.cancelled {
		m.held[holder{o.User, o.Item}] -= o.Quantity
		m.seats.free(*o)
	}
	o.cancelled = true
	return nil
}
