// Package fault decides which commands of a sale meet a fault, and counts those that did.
//
// The seed picks the commands that are struck. A sale's first claims are each forced to meet a fault, and every worker does this with
// its own. Such a claim can use up a coupon and a user, so a sale that has no more than those is refused. A crashed claim still sends
// its UNWATCH, or aborts its transaction, as a real server does by itself when a client is gone.
//
// A proxy cannot tell which of a claim's commits hands out the coupon. So each of the first claims loses the reply to a kind of commit
// that has not been struck yet. A commit counts if the server's replies say that it changed something. A function or a script does
// not say so; it is struck, and so is the next kind.
package fault
