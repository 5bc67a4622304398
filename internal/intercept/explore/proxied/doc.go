// Package proxied tries orderings on a user's own service, whose commands are held at a proxy.
// The proxy only orders them: what is judged is the service's replies and the audit.
//
// # The search
//
//  1. It listens to the idle service for 0.4 s, and sends the claims one at a time to learn their commands. From then on, background
//     commands such as a poller's pass unordered, and so do those of the set-up, the audit and log-ins. Before steps are part of their claim.
//  2. The steps are each claim's start, each command on a table or key that decides the claims, and the start and end of a
//     transaction with such a command. Other commands are folded into their claim's last step.
//  3. Orderings with the fewest switches between claims come first, beginning with a switch just after a read that shows the other
//     claim's work. Those that only swap two reads, or the two claims, are left out. Each rule has a sale of its own, and the sales
//     take turns. The search ends at the first ordering that breaks.
//  4. Up to 8 more orderings test whether a read's timing matters. Of several such reads, the last one before a claim was
//     overtaken is shown first.
//
// # Limits
//
//   - A command is matched to its claim by its transaction, its user's id and its place among the claim's commands.
//   - A write that follows the reply, and only records what was decided, is not a step.
//   - An SQL table is each claim's own, as carts are, if claims insert into it, every other statement on it picks rows by a value
//     that differs between claims, and no reply from it shows another claim's work. Its commands are folded. If a join reads other
//     claims' rows of that table, and no refused claim reaches the join, only the closing hunt tests it.
//   - SQL is read by its words. If a read that decides names no table that a claim writes, as with a view, every command is a step.
//   - In RESP2, a Redis connection that has subscribed passes unseen from then on.
//   - The proxy ends a connection that sends a frame over 64 MiB. The claims of one ordering get 30 s, and 1,000 steps.
//
// # When a clean search is inconclusive
//
//   - A database went down during the closing hunt, or that hunt was inconclusive.
//   - The writes were not ordered, or the idle service also sends one of a granted claim's commands.
//   - A claim got an error, and might have been granted past the rules.
//   - The search stopped before it had let the other claim in at each step of each claim.
//   - The claims cannot pass the limit or the stock.
package proxied
