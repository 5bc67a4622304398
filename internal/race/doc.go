// Package race races different requests against each other, two at a time. It needs no rule:
// the service, used one request at a time, says what is allowed.
//
// Each order is watched once, until the state has been quiet for 1.5 s, or for 5 s if a participant has changed nothing. Every
// observation then waits as long as the last write took. Some writes are late only under contention, so a few of the closest
// tries are watched too. The bound does not cover such a write, since the other tries would miss it. Neither learning nor
// watching counts against --for.
//
// A try that is not allowed must recur if it could be another sale's work, because the service writes late or the difference is in a
// figure that sales share. It could be chance unless both replies are successes that the serial runs gave. Such a try, or a server
// error, must recur until chance would explain it less than 1 time in 200.
//
// A try in which both participants were turned away is no contest. Against a wait, or a command that takes over four times as long
// as the request, the offset at which the result flips must stay in one place from sale to sale.
package race
