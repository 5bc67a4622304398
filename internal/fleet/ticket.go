package fleet

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"seckill/internal/config"
)

// Ticket is what a worker is started with. It is a secret.
type Ticket struct {
	Protocol int
	ID       string
	Key      []byte `json:",omitempty"` // seals the messages, which may hold accounts
	Target   config.Target
	Load     config.Load
}

// NewTicket returns the ticket of a run's workers, with a new key.
func NewTicket(id string, target config.Target, load config.Load) Ticket {
	t := Ticket{Protocol: protocol, ID: id, Key: make([]byte, 32), Target: target, Load: load}
	_, _ = rand.Read(t.Key) // it never fails
	return t
}

// Masked returns a ticket that is fit to print, and of no use to a worker.
func (t Ticket) Masked() Ticket {
	t.Key, t.Target = nil, t.Target.Masked()
	return t
}

// JSON is the text of the ticket's variable.
func (t Ticket) JSON() string {
	text, _ := json.MarshalIndent(t, "", "  ") // plain fields always encode
	return string(text)
}

// ParseTicket reads that text.
func ParseTicket(text string) (t Ticket, err error) {
	err = json.Unmarshal([]byte(text), &t)
	switch {
	case t.Protocol != 0 && t.Protocol != protocol:
		return t, fmt.Errorf("this seckill speaks protocol %d, and the one that started it %d; build the image from the same version", protocol, t.Protocol)
	case err != nil || t.Key == nil || len(t.Target.Flags["rendezvous"]) != 1:
		return t, errors.New("a worker is started by 'seckill run --workers=N', not by hand")
	}
	return t, nil
}
