// Package fleet is how a run and its workers talk. They meet at a Redis: the run
// adds orders to one stream, which every worker reads, and the workers add posts
// to another. Nothing is resent, and a post that is missed loses its worker.
//
// Each worker connects, waits for the common start, and sends its share of each wave. It hands in results after each wave and every
// 0.5 s. Before the first sale, it must find a one-coupon sale that the run made on each database. A worker with the address of
// another server fails there, before it can make correct code look broken.
//
// A user's clicks are dealt to the workers two at a time. The two on one worker overlap even if the workers start at different
// moments, and the next two race them from another process. The clicks of the opening users stay on one worker.
//
// Workers time their claims on monotonic clocks, tied to the rendezvous's clock before and after each sale. A clock can be wrong by
// half its round trip to the rendezvous, plus any drift. Peaks in flight and in the backlog are the sums of the workers' own.
//
// A worker is lost about 3 s after its process ends, or after 10 s of silence. One that gets SIGTERM first hands in its claims in
// flight. A failed pod is never rerun. Kubernetes deletes a Job that was left behind, with its Secret, ten minutes after its end.
package fleet
