package sale

import (
	"context"

	"seckill/internal/target/consumer"
)

// StartConsumer begins the work that a strategy leaves to the background, if it has any.
// Unless a sender calls it, that work begins when the claims have ended.
func (o *Owner) StartConsumer() {
	work, faults := o.Session.Background, o.Faults
	if work != nil && o.consumer == nil {
		o.consumer = consumer.Start(func(ctx context.Context) error { return faults.Consume(ctx, work.Consume) })
	}
}

// drainConsumer waits until that work is done.
func (o *Owner) drainConsumer(ctx context.Context) error {
	o.StartConsumer()
	if o.consumer == nil {
		return nil
	}
	took, err := o.consumer.Drain(ctx, o.Session.Background.Backlog)
	if err == nil {
		o.Log.Drain = &took
	}
	return err
}

func (o *Owner) stopConsumer() {
	if o.consumer != nil {
		o.consumer.Stop()
		o.consumer = nil
	}
}
