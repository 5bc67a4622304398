package plan

// Share is one worker's part of a sale. The zero value is all of it.
//
// A user's clicks go to the workers in pairs. Two on one worker overlap however
// the workers' starts differ, and the next two meet them from another process.
type Share struct {
	Worker, Workers int64
	// WholeUsers keeps all of a user's clicks on one worker, which has that user's session.
	WholeUsers bool
}

// Of returns the worker's part of a number that the workers divide evenly.
func (s Share) Of(n int64) int64 {
	workers := max(s.Workers, 1)
	return (n + workers - 1 - s.Worker) / workers
}

// has gives all the openers' clicks to the first worker, which can send them together or one at a time.
func (s Share) has(user, click, openers int64) bool {
	if s.Workers <= 1 || user < openers {
		return s.Worker == 0
	}
	pair := click / 2
	if s.WholeUsers {
		pair = 0
	}
	return (user+pair)%s.Workers == s.Worker
}

// Count is how many claims the share has.
func (p Plan) Count() (count int64) {
	workers, openers := max(p.Share.Workers, 1), p.openers()
	if p.Share.Worker == 0 {
		count = openers * p.Clicks
	}

	// After the openers, as many users as workers give each worker one user's worth.
	rounds := (p.Claims/p.Clicks - openers) / workers
	count += rounds * p.Clicks
	for user := openers + rounds*workers; user*p.Clicks < p.Claims; user++ {
		clicks := min(p.Clicks, p.Claims-user*p.Clicks)
		firstPair := (p.Share.Worker - user%workers + workers) % workers
		if p.Share.WholeUsers {
			if firstPair == 0 {
				count += clicks
			}
			continue
		}
		count += clicks/(2*workers)*2 + min(max(clicks%(2*workers)-2*firstPair, 0), 2)
	}
	return count
}
