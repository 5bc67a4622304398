// Package history writes and reads history files: JSON Lines, with a header and
// then a line for each claim, in any order.
//
// A file needs only its own size on disk: the header is completed in place and padded with spaces, and the first few claims move to
// the end to make room. Schema 2 is written only for a journey or a richer sale. The values of grant_id and unique are written as
// hashes. A claim of seckill's own may also have its role in a planned test, and maybe_applied for a bare 503.
//
// In a file that is cut off, only oversells, double-grants and lost grants are counted, since a missing line could explain the others.
package history
