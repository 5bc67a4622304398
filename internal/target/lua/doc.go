// Package lua runs a user's own Lua script as a strategy on Redis.
//
// In the trial claim before each sale, writes to keys outside the prefix are skipped. Without an audit command, the audit reads
// whichever of the two default keys the script has used. Keys that the script makes under the prefix get their TTL only at the audit,
// so they stay if seckill is killed. An error with which Redis turns the script down, such as OOM, is failed, whatever the conditions say.
package lua
