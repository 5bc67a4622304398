// Package check counts what a sale did against its rules, and what it put to the test. It is pure: records and
// an audit go in, findings come out, and the order of the records is irrelevant.
//
// No search is needed. Too much was granted only if that many units were surely held
// at one time, and a refusal is false only if the units that were possibly held left
// room for it throughout. Without unknown claims and cancels that is exact: grants
// commute, and a refusal that is true stays true, so a history is linearizable
// exactly when it is legal with every grant at its start and every refusal at its end.
//
// Unknown claims are settled once, for all rules. If the audit shows which were granted, it decides. Otherwise, in a sale of single
// units without cancels:
//
//  1. Under a per-user rule, only the earliest unknown claim of each user without a grant is kept.
//  2. One counts as granted if an already_claimed reply would otherwise be false.
//  3. The rest take what stock is left, earliest first.
//
// With cancels, an undersell is a unit that nobody possibly holds at the end, if a claim that it would satisfy was told sold out after
// the last release. An audit may be anywhere from the surely held units to the possibly held.
package check
