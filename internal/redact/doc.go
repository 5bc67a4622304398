// Package redact is the one policy for secrets, and makes text from users, drivers and servers fit to print.
//
// A secret is told by its name (policy.go), by its form (find.go), or by being known (known.go): the
// user gave it, or a session received it. Each function here applies that to one source of text.
//
// What follows a password's name is always masked. What follows a token's name is masked unless it is a word such as "expired", a
// phrase, or a number of up to five digits. A value must be long enough to count as known:
//
//   - a header or a capture with a token's name needs 6 characters;
//   - any other needs 8 that mix letters and digits, or 16 that are not a phrase;
//   - a cookie needs 10, or what a header of its name would need;
//   - an account's cell and a config's variable count at any length.
//
// Control and formatting characters, such as U+202E, never reach a terminal or a page.
package redact
