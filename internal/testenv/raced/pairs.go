// Package raced is a table of small services for `seckill race`. Each has a correct form and a racy twin.
package raced

// figures is all that a sale keeps, apart from its ledger.
type figures map[string]int

// operation decides from what it has read. It returns what to write, or nil to refuse.
type operation func(read figures) (written figures)

// The statuses of an order.
const (
	unpaid = iota
	paid
	closed
)

func closeOrder(f figures) figures {
	if f["status"] != unpaid {
		return nil
	}
	return figures{"status": closed, "stock": f["stock"] + 1}
}

func book(guest string, nights ...string) operation {
	return func(f figures) figures {
		written := figures{guest: len(nights)}
		for _, night := range nights {
			if f[night] > 0 {
				return nil
			}
			written[night] = 1
		}
		return written
	}
}

func transfer(from, to string, amount int) operation {
	return func(f figures) figures { return figures{from: f[from] - amount, to: f[to] + amount} }
}

var operations = map[string]operation{
	"pay": func(f figures) figures {
		if f["status"] != unpaid {
			return nil
		}
		return figures{"status": paid, "charged": f["total"]}
	},
	"edit": func(f figures) figures {
		if f["status"] != unpaid {
			return nil
		}
		return figures{"total": f["total"] + 50}
	},
	"cancel": closeOrder,
	"there":  transfer("ann", "bob", 10),
	"back":   transfer("bob", "ann", 30),
	"early":  book("first_guest", "friday", "saturday"),
	"late":   book("second_guest", "saturday", "sunday"),
}

func freshFigures() figures {
	return figures{
		"status": unpaid, "total": 100, "charged": 0, "stock": 4, "ann": 100, "bob": 100,
		"friday": 0, "saturday": 0, "sunday": 0, "first_guest": 0, "second_guest": 0,
	}
}

// Pair is the participants of a config, where SHOP stands for the service's address.
type Pair struct {
	Name         string
	participants string
	hasTimer     bool
}

func request(name string) string {
	return "  " + name + `: {url: "SHOP/do/` + name + `?sale={{sale}}"}` + "\n"
}

func requests(first, second string) string {
	return request(first) + request(second) + "pairs: [" + first + ", " + second + "]\n"
}

// The pairs.
var (
	PayAndCancel = Pair{Name: "pay and cancel", participants: requests("pay", "cancel")}
	WebhookTwice = Pair{Name: "a webhook twice", participants: request("pay")}
	EditAndPay   = Pair{Name: "edit and pay", participants: requests("edit", "pay")}
	Transfers    = Pair{Name: "opposite transfers", participants: requests("there", "back")}
	Bookings     = Pair{Name: "overlapping bookings", participants: requests("early", "late")}

	PayAndTimer = Pair{Name: "pay and a timer", hasTimer: true, participants: request("pay") + "  lapse: {wait: 320ms}\npairs: [pay, lapse]\n"}

	PayAndCommand = Pair{Name: "pay and a command", participants: request("pay") +
		`  sweep: {run: 'sleep 0.15; curl -sS -X POST "SHOP/do/cancel?sale=$SECKILL_SALE"'}` + "\npairs: [pay, sweep]\n"}

	Pairs = []Pair{PayAndCancel, WebhookTwice, EditAndPay, Transfers, Bookings, PayAndTimer, PayAndCommand}
)

// IsSlow reports whether a try takes some tenths of a second.
func (p Pair) IsSlow() bool { return p == PayAndTimer || p == PayAndCommand }
