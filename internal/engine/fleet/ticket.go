package fleet

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"seckill/internal/engine/launch"
	"seckill/internal/redact"
	"seckill/internal/spec"
	"seckill/internal/target"
)

// Ticket is what a worker is started with: the way to the meeting, where it gets the run. It is a secret.
type Ticket struct {
	Protocol   int
	ID         string
	Key        []byte `json:",omitempty"` // seals the messages, which hold the run's secrets
	Rendezvous string
	Workers    int
}

// NewTicket returns the ticket of a run's workers, with a new key.
func NewTicket(run *spec.Run) Ticket {
	t := Ticket{
		Protocol: protocol, ID: target.NewID(), Key: make([]byte, 32),
		Rendezvous: run.Fleet.WorkersRendezvous, Workers: run.Workers,
	}
	_, _ = rand.Read(t.Key) // it never fails
	return t
}

// Manifests returns the Secret and the Job of a run on a cluster. They are fit to print, and of no use to a worker.
func Manifests(run *spec.Run) []string {
	t := NewTicket(run)
	t.Key = nil
	if redact.URLHasSecret(t.Rendezvous) {
		t.Rendezvous = redact.Mask
	}
	secret, job := launch.Manifests(*run.Fleet.Cluster, t.ID, t.Workers, t.JSON())
	return []string{secret, job}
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
	case err != nil || t.Key == nil || t.Rendezvous == "":
		return t, errors.New("a worker is started by 'seckill run --workers=N', not by hand")
	}
	return t, nil
}
