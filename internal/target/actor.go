package target

import (
	"context"

	"seckill/internal/spec"
)

// Actor is a user of a race, who has been through the before steps.
type Actor struct {
	// Do sends a participant's or an observer's request, or runs its command. It is called concurrently.
	// Its error is for one that gave no response.
	Do func(context.Context, spec.Action) (Response, error)
	// Values has what fills each of the user's placeholders.
	Values map[string]string
	// Mask hides the sale's secrets, and those of the commands.
	Mask func(text string) string
}

// Response is a reply, or what a command printed.
type Response struct {
	Status int // of a command, its exit code
	Body   string
	// Complaint is what a command that failed said of that, with secrets masked.
	Complaint string
}
